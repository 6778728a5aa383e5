// Rewrites URLs, e-mail addresses, mentions and hashtags.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// A URL becomes "_url _example_com", an address "_email _example_com" and a mention "at_name". The
// underscores make each of these one token that shares no prefix with an ordinary word.
class LinkRewriter {
 public:
  // If `is_enabled` is false, links are consumed unchanged, which protects them from other rules.
  LinkRewriter(Rewriter& rewriter, bool is_enabled)
      : rewriter_(rewriter), text_(rewriter.text()), is_enabled_(is_enabled) {}

  // Consumes the link that contains `offset`. Returns false if there is none.
  bool consume_link(std::size_t offset);

 private:
  bool consume_mention(std::size_t offset);
  bool consume_email_address(ByteRange local_part);
  bool consume_url_with_scheme(ByteRange scheme);
  bool consume_url_without_scheme(ByteRange host);
  void replace_link(ByteRange link, std::string_view token, ByteRange host);

  Rewriter& rewriter_;
  TextView text_;
  bool is_enabled_;
  std::size_t examined_end_ = 0;  // no link starts before this offset
};

// Whether `word` is a common top-level domain that is not also a common word.
bool is_top_level_domain(std::string_view word);

// Rewrites "#NeverAgain" or "#never_again", at `offset`, with a space between the words.
void split_hashtag(Rewriter& rewriter, std::size_t offset);

}  // namespace connotation::preprocess
