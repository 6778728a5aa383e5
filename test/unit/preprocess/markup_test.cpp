#include <gtest/gtest.h>

#include <string>

#include "unit/preprocess/preprocess_helpers.hpp"

namespace connotation::testing_preprocess {
namespace {

TEST(Html, RemovesTagsCommentsAndRawText) {
  expect_outputs({
      {"It is <b>not</b> good", "It is not good"},
      {"<DIV class=a title='b > c'>un<i>usable</i></DIV>", "unusable"},
      {"<!DOCTYPE html><style>p > b {}</style><!-- a > b -->Fine<o:p></o:p>", "Fine"},
      {"a<script>if (x<y) f('</b>')</SCRIPT> b", "a b"},
      {"left<img src=\"x.png\" alt=\"<3\"/>right", "left right"},
      {"<script> is rejected", "is rejected"},
      {"<p></p>", ""},
  });
}

TEST(Html, KeepsComparisonsAndUnclosedTags) {
  expect_unchanged({"I <3 it", "a < b > c", "if a <b and c> d", "x<y", "<a href=\"x", "<!-- open"});
}

TEST(Html, BlockTagEndsSentence) {
  expect_outputs({
      {"<ul><li>No refund</li><li>rude staff</li></ul>", "No refund.\n\nrude staff"},
      {"Why not<br />good!<br />Yes", "Why not.\n\ngood!\n\nYes"},
  });
}

TEST(Escapes, DecodesEntities) {
  expect_outputs({
      {"isn&#39;t isn&#x27;t isn&apos;t isn&amp;#39;t", "isn't isn't isn't isn't"},
      {"isn&rsquo;t isn&#146;t", "isn’t isn’t"},
      {"caf&eacute;&nbsp;&amp;&nbsp&Eacute;&fjlig;", "café & Éfj"},
      {"a&#0;b &#xd800; &#1114112;", "a b \ufffd \ufffd"},
      {"&lt;3 a &lt; b &gt; c", "<3 a < b > c"},
  });
  expect_unchanged({"AT&T; R&D & more", "&unknown; &#; &#x;"});
}

TEST(Escapes, RemovesEscapedTags) {
  expect_outputs({
      {"Not bad&lt;br&gt;Good", "Not bad.\n\nGood"},
      {"&lt;p class=&quot;a&quot;&gt;isn&amp;#39;t&lt;&#x2F;p&gt;", "isn't"},
      {"<p>&amp;lt;b&amp;gt;not&#60;/b&#62; good</p>", "not good"},
      {R"(\u003cb\u003enot\u003c/b\u003e good)", "not good"},
      {"if a &lt;b and c&gt; d", "if a <b and c> d"},
  });
}

TEST(Escapes, DecodesQuotedPrintable) {
  const std::string line =
      "The lamp that you sent to me in the first week of this month is not wor";
  expect_outputs({
      {"isn=E2=80=99t caf=C3=A9 =F0=9F=\r\n=98=80 a =3D b", "isn’t café 😀 a = b"},
      {line + "=\r\nking.=20\nHelp", line + "king. \nHelp"},
  });
  expect_unchanged({"x=41 size=20 id=C3 key=C3=41 =ED=A0=80 =FF", "a =\nb"});
}

TEST(Escapes, DecodesBackslashEscapesAndApostrophes) {
  expect_outputs({
      {R"(It was\nnot\tgood\r\nat all)", "It was\nnot good\nat all"},
      {R"(isn\'t \u00e9 \ud83d\ude00)", "isn't é 😀"},
      {"wasn''t", "wasn't"},
      {"I won t go", "I won't go"},
  });
  expect_unchanged(
      {R"(C:\new\table and \\net\top)", R"(yes\maybe :\)", "`` so '' ", "in t shirts"});
}

TEST(Markdown, RemovesPairedDelimitersAndLinkTargets) {
  expect_outputs({
      {"*not* _so_ __very__ ***good***", "not so very good"},
      {"**very *bad* fit**", "very bad fit"},
      {"See [my photo](https://example.com/a_(b) \"title\").", "See my photo."},
      {"![broken lid](lid.png)", "broken lid"},
  });
  expect_unchanged({"f*** this sh*t", "snake_case_name", "2 * 3 * 4", "-_- *_* -_-", "[1](a)"});
}

TEST(LineBreaks, EndSentencesAndListItems) {
  expect_outputs({
      {"No refund\nTerrible company", "No refund.\nTerrible company"},
      {"No refund \r\n\r\nterrible company", "No refund. \r\n\r\nterrible company"},
      {"no refund\nterrible company", "no refund.\nterrible company"},
      {"# Pros\n- no leaks\n2. **light**\n• cheap", "Pros.\nno leaks.\nlight.\ncheap"},
      {"Again: no\nGreat box", "Again: no.\nGreat box"},
  });
}

TEST(LineBreaks, HardWrappedLinesContinue) {
  expect_unchanged({
      "I did not find the staff\nhelpful",
      "IT WAS NOT\nGOOD",
      "After three long weeks of waiting for the parcel I do not think\nAcme is reliable",
  });
}

}  // namespace
}  // namespace connotation::testing_preprocess
