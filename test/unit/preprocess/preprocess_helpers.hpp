// Helpers for the tests of preprocessing.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "core/preprocess/preprocess.hpp"

namespace connotation::testing_preprocess {

inline PreprocessBuffer buffer;

constexpr PreprocessSteps select_step(PreprocessStep step) {
  return {1U << static_cast<unsigned>(step)};
}

inline std::string apply_steps(std::string_view text,
                               PreprocessSteps steps = PreprocessSteps::all()) {
  return std::string(preprocess_text(text, steps, buffer));
}

// Each pair is an input and its expected output with every step enabled.
inline void expect_outputs(
    std::initializer_list<std::pair<std::string_view, std::string_view>> cases) {
  for (const auto& [input, expected] : cases) {
    EXPECT_EQ(apply_steps(input), expected) << "input: " << input;
  }
}

inline void expect_unchanged(std::initializer_list<std::string_view> inputs,
                             PreprocessSteps steps = PreprocessSteps::all()) {
  for (const std::string_view input : inputs) {
    EXPECT_EQ(apply_steps(input, steps), input);
  }
}

}  // namespace connotation::testing_preprocess
