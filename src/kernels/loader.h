// Chooses how an operand is read, from what is known of its layout.
#pragma once

#include <optional>
#include <string_view>

#include "problem/loop_nest.h"

namespace wgemm {

/// The element type of a binding's array, from the narrowest to the widest.
enum class Word : std::uint8_t { atomic, half, word, vec2, vec4 };

/// The powers of two, in bytes and up to 16, that an operand's lines begin and end on.
struct Alignment {
  /// Returns the widest word that stays within the lines, up to `mostBytes`, and at least a u32.
  [[nodiscard]] Word widest(std::int64_t mostBytes) const;

  std::int64_t begin = 16, end = 16;
};
/// The operand must be contiguous along `axis`, which its lines run along.
Alignment alignmentOf(const LoopNest& nest, Operand operand, std::size_t axis);
/// Returns how many stores four neighbouring outputs take: one, unless their rows are misaligned.
int storesPerQuad(const LoopNest& nest);

/// A cache looks up one line at a time, and fetches only the sectors that are read.
inline constexpr double kLookupBytes = 128, kSectorBytes = 32;

struct Loader {
  enum class Kind : std::uint8_t { contiguous, gather, quantized, bytes, gatheredBytes };

  [[nodiscard]] bool gathers() const { return kind == Kind::gather || kind == Kind::gatheredBytes; }

  /// Returns how many cache lines a subgroup touches for each run, if `abreast` neighbouring
  /// threads fetch consecutive runs of one row.
  [[nodiscard]] double lookups(int abreast) const;

  Kind kind = Kind::gather;
  bool alongK = true;
  int run = 4;  ///< The neighbouring elements that one fetch loads.
  Word word = Word::word;
  bool startsOnWords = true;
  bool isBlocked = false;  ///< As its view is.
  int startBytes = 4;      ///< For bytes and blocks: the power of two, up to 4, that they start on.

  // For the cost model.
  double instructions = 0;  ///< To fetch and decode one element.
  double bytes = 0;         ///< Of one element.
  double pitch = 0;         ///< Bytes from one element of a run to the next, up to a cache line.
  double reads = 1;         ///< The load instructions of one run.
  double registers = 0;     ///< For each fetched element.
};

struct LoaderRequest {
  int leastRun = 4;
  /// The run that is wanted of quantized codes. Their blocks may force a shorter one.
  int codesRun = 8;
  bool mustRunAlongK = false;
};

Loader chooseLoader(const LoopNest& nest, Operand operand, const LoaderRequest& request = {});

/// Counts the words that a run of a format with scales in its blocks keeps until it is decoded.
int blockRunWords(const Format& format, const Loader& loader);

/// Returns a loader that reads element by element, whatever the layout.
Loader plainLoader(const LoopNest& nest, Operand operand);

}  // namespace wgemm
