#include "core/features/negation_grammar.hpp"

#include <array>
#include <string_view>

namespace connotation {
namespace {

using enum ScopeEffect;

// "ca" is from pre-tokenized text: "ca n't".
constexpr std::string_view kCan = "can|ca|can't|cant|cannot|could|couldn't|couldnt";
constexpr std::string_view kCould = "could|couldn't|couldnt";

// idiom_matcher.hpp has the syntax. The first match wins, so an exception precedes its rule.
// A gap after the first element defeats the prefilter, so it must not follow a frequent word.
constexpr auto kEnglishIdioms = std::to_array<Idiom>({
    // A negator that intensifies.
    {positive, "NEG recommend|praise|thank|speak|rate|say ... enough|highly", 0, kCan},
    {positive, "NEG get enough of", 0, kCan},
    {positive, "NEG beat|fault|complain|resist", 0, kCan},
    {positive,
     "NEG be|have|ask|wish|hope|want ... better|happier|nicer|easier|friendlier|kinder|smoother|"
     "simpler|quicker|faster|cleaner|lovelier|prouder|tastier",
     0, kCould},
    {positive, "NEG ask|wish|hope|have ... for more", 0, kCould},
    {negative, "NEG be|have ... worse|less", 0, kCould},
    {affirm, "NEG be|have ... more", 2, kCould},
    {affirm, "NEG believe|stop", 5, kCan},
    {positive, "never been|felt|had|seen|looked|tasted|slept ... better|happier|nicer|easier"},
    {negative, "never ... worse"},
    {affirm, "never ... so|such|more", 3},
    {positive, "NEG get ... better than"},
    {positive, "nothing beats|compares"},
    {affirm, "nothing short|less of|than", 3},
    {affirm, "no|without doubt", 4},
    {affirm, "without a|any doubt", 4},
    {affirm, "not only|just|merely", 5},

    // Double negation.
    {affirm, "NEG say|saying|pretend|claim|that ... NEG", 4},
    {affirm, "NEG fail|fails|failed|ceases to", 4},
    {affirm, "NEG without", 3, "is|it's|was|are|isn't|wasn't|aren't|never"},
    {affirm, "NEG reason|reasons ... not", 3},
    {positive, "nothing ... NEG like|love|enjoy"},
    {positive, "NEG anything ... NEG like|love|enjoy"},
    {positive, "NEG a|one thing ... NEG like|love|enjoy"},
    {positive, "never ... i|we NEG like|love|enjoy"},
    {affirm, "hard|impossible|difficult|what's not to", 2},
    {affirm, "never|can't|cannot|couldn't not", 2},

    // A negated remedy.
    {negative,
     "NEG fix|fixed|repair|repaired|resolve|resolved|solve|solved|refund|refunded|replace|"
     "replaced|remove|removed|apologise|apologised|apologize|apologized|apology|"
     "compensation|explanation",
     5},
    {negative, "NEG be|been|get|even|yet fixed|repaired|resolved|solved|refunded|replaced", 5},
    {negative, "NEG get rid of", 5},
    {negative, "do|does|did|done|doing nothing about|to", 5},

    // Negation without a negator.
    {negate, "far from", 3},
    {negate, "less than", 1},
    {negate, "anything but", 1},

    // Wishes and counterfactuals, which imply that the good thing did not happen.
    {negative, "wish|wished it|they|the|there|this|their ... was|were|had|would|worked|came", 7},
    {negative, "wish i|we could say|recommend|give|like", 7},
    {negative, "if only ... was|were|had|would|could|worked", 7},
    {none, "could|would|might have been ... worse"},
    {negative, "would|could|should|might have been", 5},
    {negative, "would've|could've|should've been", 5},
    {negative, "would be ... if it|they|the|there|only"},
    {negative, "could|should be ... better|more|improved|nicer|friendlier|cleaner|faster|easier",
     2},
    {negative, "was|were|had hoping|hoped|expecting|supposed|meant for|to|something|more", 5},
    {negative, "expected|expecting ... better|more", 2},
    {negative, "wanted|tried to like|love|enjoy", 2},
    {negative, "used to be|love|like|enjoy", 4},

    // Excess. The exceptions are where "too" means "also" or "very".
    {negative, "too good to be true"},
    {none, "i|we too"},
    {none,
     "too i|we|you|it|it's|and|so|as|if|when|because|for|with|in|on|at|to|the|a|is|was|now|"
     "thanks|thank|lol|haha|good|cute|funny|cool|kind|adorable"},
    {negative, "too *", 1},
});
static_assert(kEnglishIdioms.size() <= IdiomMatcher::kMaxIdioms);

constexpr std::string_view kEnglishScopeTerminators =
    "about|after|and|because|before|despite|during|for|from|over|since|until|when|while|with";
constexpr std::string_view kEnglishDeterminers =
    "a|an|her|his|its|my|our|that|the|their|these|this|those|your";
constexpr std::string_view kEnglishTransparentWords =
    "is|was|are|were|be|been|being|have|has|had|having|do|does|get|got|make|makes|made|experienced|"
    "think|thought|believe|say|call|consider|find|found|seem|"
    "exactly|quite|really|even|always|just|such|much|what|that|like|about|as|at|for|of";

}  // namespace

bool is_english(const LanguageConfig& language) {
  return language.locale.empty() || language.locale == "en" || language.locale.starts_with("en-");
}

const NegationGrammar* find_negation_grammar(const LanguageConfig& language) {
  static const NegationGrammar kEnglish{
      .idioms = IdiomMatcher(kEnglishIdioms),
      .scope_terminators = TokenSet(kEnglishScopeTerminators),
      .determiners = TokenSet(kEnglishDeterminers),
      .transparent_words = TokenSet(kEnglishTransparentWords),
  };
  const bool has_negators = !language.negators || !language.negators->empty();
  return is_english(language) && has_negators ? &kEnglish : nullptr;
}

}  // namespace connotation
