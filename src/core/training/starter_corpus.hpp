// The starter corpus, which the build embeds from data/starter.
#pragma once

#include <functional>
#include <string_view>

#include "core/classifier/model_config.hpp"
#include "core/training/count_accumulator.hpp"

namespace connotation {

// `label` is "+", "-", "0" or "u".
void for_each_starter_text(
    const std::function<void(std::string_view text, std::string_view label)>& visit);

// Visits the starter texts whose labels have a counterpart in `labels`.
void for_each_starter_example(const LabelSet& labels, const ExampleVisitor& visit);

// Counts those texts.
CountAccumulator count_starter_corpus(const ModelConfigPtr& config);

}  // namespace connotation
