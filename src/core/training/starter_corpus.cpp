#include "core/training/starter_corpus.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>

namespace connotation {
namespace {

// Each line is a label, a tab and a text.
constexpr const char* kCorpus =
#include "starter.inc"
    ;

}  // namespace

void for_each_starter_text(
    const std::function<void(std::string_view text, std::string_view label)>& visit) {
  for (std::string_view remaining = kCorpus; !remaining.empty();) {
    const std::string_view line = remaining.substr(0, remaining.find('\n'));
    remaining.remove_prefix(std::min(line.size() + 1, remaining.size()));
    const std::size_t tab = line.find('\t');
    visit(line.substr(tab + 1), line.substr(0, tab));
  }
}

void for_each_starter_example(const LabelSet& labels, const ExampleVisitor& visit) {
  const std::map<std::string_view, std::optional<LabelId>> counterparts{{"+", labels.positive()},
                                                                        {"-", labels.negative()},
                                                                        {"0", labels.neutral()},
                                                                        {"u", labels.find("u")}};

  for_each_starter_text([&](std::string_view text, std::string_view name) {
    if (const std::optional<LabelId> label = counterparts.at(name)) {
      visit({text, *label});
    }
  });
}

CountAccumulator count_starter_corpus(const ModelConfigPtr& config) {
  CountAccumulator accumulator(config);
  ScoringState state;
  for_each_starter_example(config->labels(), [&](const Example& example) {
    accumulator.add({example.text, example.labels}, state);
  });
  return accumulator;
}

}  // namespace connotation
