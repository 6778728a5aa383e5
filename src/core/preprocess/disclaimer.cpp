#include "core/preprocess/disclaimer.hpp"

#include <algorithm>
#include <bitset>
#include <string_view>

#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

constexpr std::size_t kMaxSentenceBytes = 600;
constexpr std::size_t kMaxTermBytes = 16;
constexpr int kStrongWeight = 2;
constexpr int kMinFirstSentenceWeight = 2;
constexpr int kMinTotalWeight = 4;

// A line is examined if it starts with a heading, or with an opener and a second word.
constexpr WordSet kHeadings(
    "attention caution confidential confidentiality disclaimer external important legal note "
    "notice privileged registered unsubscribe warning");
constexpr WordSet kOpeners(
    "any ce diese e email este if information internet please the this to unless views we you");
constexpr WordSet kSecondWords(
    "accept are communication communications confidentiality consider contained content contents "
    "correo correspondence courriel disclaimer e electronic email expressed information mail "
    "mensaje message nachricht note opinions otherwise received sender transmission unauthorised "
    "unauthorized unsubscribe views you");

// "This message" and "in error" are strong terms too.
constexpr WordSet kStrongTerms(
    "addressee addressees confidencial confidential confidentiality confidentiel confidentielles "
    "confidentiels disclaimer dissemination hereby privileged unsubscribe vertraulich "
    "vertrauliche");
constexpr WordSet kWeakTerms(
    "accepts addressed adressat antivirus attachments author automated caution contained copying "
    "delete destinataire destinataires destinatario destroy disclose disclosure distribution "
    "entity environment exclusively expressed external important individual intended legal legally "
    "liability liable malware monitored named necessarily notice notified notify opinions "
    "organisation organization originated preferences printing private prohibited proprietary "
    "receiving recipient recipients registered reliance represent responsibility scanned sender "
    "sole solely strictly subscribed transmitted unauthorised unauthorized unlawful views virus "
    "viruses wales warning");
constexpr WordSet kDemonstratives("ce diese este these this");
constexpr WordSet kMessageNouns(
    "communication correo correspondence courriel e email emails mensaje message nachricht "
    "transmission");
constexpr WordSet kFirstPersonPronouns("i ich je me my");

bool is_opening(TextView text, std::size_t offset) {
  const ByteRange word = text.get_next_word(offset);
  return kHeadings.contains(text[word]) ||
         (kOpeners.contains(text[word]) &&
          kSecondWords.contains(text[text.get_next_word(word.end + 1)]));
}

// Whether a sentence starts at `offset`. Two sentences may lack punctuation between them, because
// a disclaimer is appended to whatever the sender typed.
bool starts_sentence(TextView text, std::size_t offset) {
  if (!is_upper(text[offset]) || !is_space(text[offset - 1])) {
    return false;
  }
  const std::size_t previous_end = text.skip_back(offset, is_blank);
  const bool is_capitalized = is_lower(text[offset + 1]) || !is_upper(text[previous_end - 1]);
  return is_one_of(text[previous_end - 1], ".!?\n") ||
         (is_capitalized && text[previous_end - 1] != ':' && is_opening(text, offset));
}

// Adds up the weights of distinct terms.
class TermCounter {
 public:
  // Returns the weight of `word`, which follows `previous`, even if it was seen before.
  int add(std::string_view previous, std::string_view word) {
    if (const std::size_t index = kWeakTerms.find(word); index != kNotFound) {
      return add_term(weak_terms_[index], 1);
    }
    if (const std::size_t index = kStrongTerms.find(word); index != kNotFound) {
      return add_term(strong_terms_[index], kStrongWeight);
    }
    if (kMessageNouns.contains(word) && kDemonstratives.contains(previous)) {
      return add_term(phrases_[0], kStrongWeight);
    }
    const bool is_mistake =
        (previous == "in" && word == "error") || (previous == "by" && word == "mistake");
    return is_mistake ? add_term(phrases_[1], kStrongWeight) : 0;
  }

  [[nodiscard]] int total_weight() const { return total_weight_; }

 private:
  template <typename BitReference>
  int add_term(BitReference is_seen, int weight) {
    total_weight_ += is_seen ? 0 : weight;
    is_seen = true;
    return weight;
  }

  std::bitset<kWeakTerms.kSlotCount> weak_terms_;
  std::bitset<kStrongTerms.kSlotCount> strong_terms_;
  std::bitset<2> phrases_;
  int total_weight_ = 0;
};

struct Sentence {
  std::size_t end;
  int weight;  // 0 if it is in the first person
};

Sentence scan_sentence(TextView text, std::size_t begin, TermCounter& terms) {
  const std::size_t limit = std::min(begin + kMaxSentenceBytes, text.size());
  int weight = 0;
  bool is_first_person = false;
  std::string_view previous;
  std::size_t offset = begin;
  do {
    const ByteRange word{offset, text.skip(offset, is_alpha, limit)};
    weight += terms.add(previous, text[word]);
    is_first_person |= word.size() <= 3 && kFirstPersonPronouns.contains(text[word]) &&
                       !text.matches(word.begin, "i.e");
    previous = text[word];
    offset = text.skip(
        word.end, [](char byte) { return !is_alpha(byte); }, limit);
  } while (offset < limit && !starts_sentence(text, offset));
  return {offset, is_first_person ? 0 : weight};
}

}  // namespace

ByteRange DisclaimerFinder::find_at_line(ByteRange line) {
  const std::size_t first_letter = text_.skip(
      line.begin, [](char byte) { return is_one_of(byte, "*_[( "); }, line.end);
  if (line.begin < search_end_ || !is_upper(text_[first_letter]) ||
      !is_opening(text_, first_letter)) {
    return {};
  }
  const ByteRange disclaimer = match_at(first_letter);
  return disclaimer.empty() ? disclaimer : ByteRange{line.begin, disclaimer.end};
}

ByteRange DisclaimerFinder::find_around_keyword(std::size_t offset) {
  if (offset < search_end_) {
    return {};
  }
  const ByteRange word{
      text_.skip_back(offset, is_alpha, subtract_saturating(offset, kMaxTermBytes)),
      text_.skip(offset, is_alpha, offset + kMaxTermBytes)};
  if (!kStrongTerms.contains(text_[word]) && !kWeakTerms.contains(text_[word])) {
    return {};
  }
  const std::size_t limit =
      std::max(search_end_, subtract_saturating(offset, kMaxSentenceBytes / 2));
  std::size_t begin = offset;
  while (begin > limit && !starts_sentence(text_, begin)) {
    --begin;
  }
  const ByteRange disclaimer = match_at(begin);
  search_end_ = std::max(search_end_, offset + 1);
  return disclaimer;
}

ByteRange DisclaimerFinder::match_at(std::size_t offset) {
  TermCounter terms;
  Sentence sentence = scan_sentence(text_, offset, terms);
  search_end_ = sentence.end;
  if (sentence.weight < kMinFirstSentenceWeight) {
    return {};
  }
  int total_weight = 0;
  for (std::size_t count = 0; sentence.weight > 0; check_interrupt_at(count++)) {
    total_weight = terms.total_weight();
    search_end_ = sentence.end;
    if (sentence.end == text_.size()) {
      break;
    }
    sentence = scan_sentence(text_, sentence.end, terms);
  }
  return total_weight >= kMinTotalWeight ? ByteRange{offset, search_end_} : ByteRange{};
}

}  // namespace connotation::preprocess
