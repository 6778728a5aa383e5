// The preprocessing steps that a model can enable.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace connotation {

// The values are bit positions in stored settings.
enum class PreprocessStep : std::uint8_t { markup, links, email, spelling };

struct PreprocessSteps {
  static constexpr unsigned kAllBits = 0xf;

  unsigned bits = 0;

  static constexpr PreprocessSteps all() { return {kAllBits}; }

  // Ignores case and surrounding whitespace. Throws for an unknown name.
  static PreprocessSteps parse(std::span<const std::string> names);

  [[nodiscard]] constexpr bool contains(PreprocessStep step) const {
    return (bits >> static_cast<unsigned>(step) & 1) != 0;
  }
  constexpr void remove(PreprocessStep step) { bits &= ~(1U << static_cast<unsigned>(step)); }
  [[nodiscard]] constexpr bool empty() const { return bits == 0; }
  [[nodiscard]] std::vector<std::string> list_names() const;

  bool operator==(const PreprocessSteps&) const = default;
};

}  // namespace connotation
