// Runs the program itself on the default adapter, in a folder that is also its cache.
#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <regex>

#include "folder.h"

namespace wgemm::cli {

class Program : public InFolder {
 protected:
  Program() {
    write("a.npy", npy("<f4", "2, 3", bytesOf<float>({1, 2, 3, 4, 5, 6})));
    write("b.npy", npy("<f4", "3, 2", bytesOf<float>({7, 8, 9, 10, 11, 12})));
  }

  /// Keeps what the program printed, and returns its exit status.
  int run(const std::string& arguments) {
    const std::string line = fmt::format(
        "cd '{0}' && {1} XDG_CACHE_HOME='{0}' '{2}' {3} >stdout 2>stderr; echo $? >status",
        folder.string(), prefix, WGEMM_PROGRAM, arguments);
    EXPECT_EQ(std::system(line.c_str()), 0);
    out = readText(path("stdout"));
    // Dawn prints these whenever it finds lavapipe.
    static const std::regex ofDawn("Warning: maxDynamic.*\n");
    err = std::regex_replace(readText(path("stderr")), ofDawn, "");
    return std::stoi(readText(path("status")));
  }

  testing::AssertionResult succeeds(const std::string& arguments) {
    const int status = run(arguments);
    return testing::AssertionResult(status == 0) << err;
  }

  testing::AssertionResult isRefused(const std::string& arguments, std::string_view words) {
    const int status = run(arguments);
    if (status < 1 || status > 125)
      return testing::AssertionFailure() << "its status is " << status;
    return contains(err, words);
  }

  std::string prefix;  ///< Shell words that go before the program, such as a variable.
  std::string out, err;
};

}  // namespace wgemm::cli
