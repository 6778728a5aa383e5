// Maps raw UTF-8 text to the UTF-8 text that is tokenized. This is the entry point of
// core/preprocess.
#pragma once

#include <string_view>

#include "core/common/pod_buffer.hpp"
#include "core/preprocess/prefilter.hpp"
#include "core/preprocess/steps.hpp"

namespace connotation {

// Reusable storage for preprocess_text().
struct PreprocessBuffer {
  preprocess::Candidates candidates;
  PodBuffer<char> result;  // the output of the last pass that changed the text
  PodBuffer<char> scratch;
};

// Returns `text` itself if no rule applies. Otherwise the result points into `buffer` and is valid
// until the next call, whose `text` it must not be. Takes time and memory linear in `text.size()`.
//
// Untraining preprocesses a text again, so changing the result for any input breaks untraining of
// existing models.
std::string_view preprocess_text(std::string_view text, PreprocessSteps steps,
                                 PreprocessBuffer& buffer);

}  // namespace connotation
