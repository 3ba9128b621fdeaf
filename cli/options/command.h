// A command and its options. This is all that we use of CLI11, whose header takes too long to
// compile for each command's file to include it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace wgemm::cli {

class Command {
 public:
  /// Is given the option's name and the text of its value.
  using Reader = std::function<void(std::string_view field, const std::string& text)>;

  explicit Command(CLI::App& app) : app_(&app) {}

  /// One of them must be given. This command's options may come after it, too.
  [[nodiscard]] Command subcommand(const std::string& name, const std::string& help) const;

  void flag(const std::string& names, bool& target, const std::string& help) const;
  /// `read` is called each time that the option is given.
  void option(const std::string& names, const std::string& value, const std::string& help,
              const Reader& read) const;
  /// A name without dashes makes a positional argument.
  void required(const std::string& names, const std::string& value, const std::string& help,
                const Reader& read) const;

  /// Called once all arguments are read, if this command was given; after its subcommand's.
  void onRun(const std::function<void()>& run) const;

 private:
  CLI::App* app_;
};

/// A reader that keeps the text.
template <class T>
Command::Reader into(T& target) {
  return [&target](std::string_view, const std::string& text) { target = text; };
}

/// A reader that keeps what `parse(field, text, extra...)` makes of it.
template <class T, class Parse, class... Extra>
Command::Reader into(T& target, Parse parse, Extra... extra) {
  return [&target, parse, extra...](std::string_view field, const std::string& text) {
    target = parse(field, text, extra...);
  };
}

/// Reads the arguments by the commands that `define` adds, and runs the one that they name.
/// Returns 0, or 2 once it has said what is wrong with them. What a command throws passes through.
int runCommandLine(int argc, char** argv, const std::function<void(const Command&)>& define);

/// The same for words that come from elsewhere. What is wrong with them is thrown as an `Error`.
void readWords(const std::vector<std::string>& words,
               const std::function<void(const Command&)>& define);

}  // namespace wgemm::cli
