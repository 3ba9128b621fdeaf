#include "wasm/mailbox.h"

#include <malloc.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "json/forms.h"
#include "support/names.h"

namespace wgemm::wasm {
namespace {

Status report(ErrorCode code, const char* message) {
  mailbox().text = message;
  return 1 + static_cast<int>(code);
}

}  // namespace

Mailbox& mailbox() {
  static Mailbox instance;
  return instance;
}

nlohmann::json readRequest() { return parseJson(mailbox().text, "the request"); }

std::int64_t NumberReader::integer(Slot slot, std::string_view field) {
  constexpr double kFirstInexact = 0x1p53;
  const double number = mailbox().numbers.at(next_++);
  if (std::trunc(number) != number || std::abs(number) >= kFirstInexact) {
    failInvalid("{}.{} has {}; expected a whole number below 2^53", nameOf(slot), field, number);
  }
  return static_cast<std::int64_t>(number);
}

Shape NumberReader::list(Slot slot, std::string_view field) {
  Shape items(static_cast<std::size_t>(integer(slot, field)));
  for (std::int64_t& item : items) item = integer(slot, field);
  return items;
}

Status statusOfCurrentException() {
  try {
    throw;
  } catch (const Error& error) {
    return report(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return report(ErrorCode::outOfMemory, "WebAssembly is out of memory");
  } catch (const std::exception& error) {
    return report(ErrorCode::internal, error.what());
  }
}

WGEMM_EXPORT(resizeText)(std::size_t size) {
  return statusOf([&] { mailbox().text.resize(size); });
}
WGEMM_EXPORT(textAddress)() { return mailbox().text.data(); }
WGEMM_EXPORT(textSize)() { return mailbox().text.size(); }

WGEMM_EXPORT(resizeNumbers)(std::size_t size) {
  return statusOf([&] { mailbox().numbers.resize(size); });
}
WGEMM_EXPORT(numbersAddress)() { return mailbox().numbers.data(); }

WGEMM_EXPORT(heapBytesInUse)() { return mallinfo().uordblks; }

}  // namespace wgemm::wasm
