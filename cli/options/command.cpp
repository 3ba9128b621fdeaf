#include "options/command.h"

#include <CLI/CLI.hpp>
#include <set>

#include "support/fail.h"

namespace wgemm::cli {
namespace {

constexpr int kUsageStatus = 2;

CLI::Option* addOption(CLI::App& app, const std::string& names, const std::string& value,
                       const std::string& help, const Command::Reader& read) {
  const auto readAll = [read,
                        field = names.substr(names.rfind(',') + 1)](const CLI::results_t& texts) {
    try {
      for (const std::string& text : texts) read(field, text);
    } catch (const Error& error) {
      throw CLI::ValidationError(error.what());
    }
    return true;
  };
  CLI::Option* option = app.add_option(names, readAll, help)->type_name(value);
  return option->get_positional() ? option : option->take_all();
}

/// CLI11 says only that something is missing or left over. This lists what would have been right.
std::string describe(const CLI::App& root, const CLI::ParseError& error) {
  const CLI::App* app = &root;
  std::string path = root.get_name();
  std::set<std::string> options;
  while (true) {
    for (const CLI::Option* option : app->get_options()) {
      if (!option->get_positional() && option != app->get_help_ptr() &&
          option != app->get_version_ptr()) {
        options.insert(option->get_name());
      }
    }
    if (app->get_subcommands().empty()) break;
    app = app->get_subcommands().front();
    path += " " + app->get_name();
  }

  std::vector<std::string> commands;
  for (const CLI::App* command : app->get_subcommands({})) commands.push_back(command->get_name());
  const std::vector<std::string> extras = root.remaining(true);
  std::string message = error.what();
  if (!commands.empty() && error.get_name() != "ValidationError") {
    message = fmt::format(
        "{}; expected one of {}",
        extras.empty() ? "a command is missing" : fmt::format("{:?} is no command", extras.front()),
        fmt::join(commands, ", "));
  } else if (!extras.empty() && extras.front().starts_with('-')) {
    message = fmt::format("{:?} is no option; expected one of {}", extras.front(),
                          fmt::join(options, ", "));
  }
  return root.get_name().empty() ? message : fmt::format("{}\nSee `{} --help`.", message, path);
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& help) const {
  app_->require_subcommand(1);
  CLI::App* command = app_->add_subcommand(name, help);
  return Command(*command->require_subcommand(0, 0)->fallthrough(app_->get_parent() != nullptr));
}

void Command::flag(const std::string& names, bool& target, const std::string& help) const {
  app_->add_flag(names, target, help);
}

void Command::option(const std::string& names, const std::string& value, const std::string& help,
                     const Reader& read) const {
  addOption(*app_, names, value, help, read);
}

void Command::required(const std::string& names, const std::string& value, const std::string& help,
                       const Reader& read) const {
  addOption(*app_, names, value, help, read)->required();
}

void Command::onRun(const std::function<void()>& run) const { app_->callback(run); }

int runCommandLine(int argc, char** argv, const std::function<void(const Command&)>& define) {
  CLI::App app("Matrix products, convolutions and attention on WebGPU.", "wgemm");
  app.set_version_flag("--version", WGEMM_VERSION);
  app.ignore_case();
  define(Command(app));
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& helpOrVersion) {
    return app.exit(helpOrVersion);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "wgemm: {}\n", describe(app, error));
    return kUsageStatus;
  }
  return 0;
}

void readWords(const std::vector<std::string>& words,
               const std::function<void(const Command&)>& define) {
  CLI::App app;
  app.ignore_case()->set_help_flag();
  define(Command(app));
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    failInvalid("{}", describe(app, error));
  }
}

}  // namespace wgemm::cli
