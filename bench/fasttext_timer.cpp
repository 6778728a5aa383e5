// Times fastText through its library, so that its results exclude saving the model and printing
// labels, and model loading is timed separately.
#include <fasttext/fasttext.h>
#include <unicode/brkiter.h>
#include <unicode/locid.h>
#include <unicode/utext.h>

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr std::string_view kUsage =
    "usage: fasttext_timer supervised OPTION...\n"
    "         takes fastText's own options and prints the seconds of training\n"
    "       fasttext_timer classify MODEL FILE [LOCALE]\n"
    "         prints the seconds of loading, the seconds of classifying, then each line's label;\n"
    "         with a locale, classifying starts by segmenting the lines\n"
    "       fasttext_timer tag MODEL FILE THRESHOLD\n"
    "         prints the seconds of classifying, then each line's labels that reach THRESHOLD,\n"
    "         each followed by its probability\n"
    "       fasttext_timer segment FILE LOCALE\n"
    "         prints the file with spaces between its words\n";

template <typename Function>
double measure_seconds(const Function& function) {
  const auto start = std::chrono::steady_clock::now();
  function();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw std::runtime_error("cannot read " + path);
  }
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void check_icu_status(UErrorCode status) {
  if (U_FAILURE(status)) {
    throw std::runtime_error(std::string("ICU failed: ") + u_errorName(status));
  }
}

std::unique_ptr<icu::BreakIterator> make_word_breaker(const std::string& locale) {
  UErrorCode status = U_ZERO_ERROR;
  std::unique_ptr<icu::BreakIterator> breaker(
      icu::BreakIterator::createWordInstance(icu::Locale(locale.c_str()), status));
  check_icu_status(status);
  return breaker;
}

// Separates words with spaces. Newlines are preserved, because each is its own ICU segment.
std::string segment_words(std::string_view text, icu::BreakIterator& breaker) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUTextPointer utf8(
      utext_openUTF8(nullptr, text.data(), static_cast<int64_t>(text.size()), &status));
  breaker.setText(utf8.getAlias(), status);
  check_icu_status(status);

  std::string segmented;
  segmented.reserve(2 * text.size());
  int32_t start = breaker.first();
  for (int32_t end = breaker.next(); end != icu::BreakIterator::DONE; end = breaker.next()) {
    const std::string_view word = text.substr(start, end - start);
    segmented += word;
    if (word != "\n") {
      segmented += ' ';
    }
    start = end;
  }
  return segmented;
}

// Returns a label index for each line, or -1 if fastText makes no prediction.
std::vector<int32_t> predict_lines(const fasttext::FastText& model, const std::string& text) {
  const auto dictionary = model.getDictionary();
  std::istringstream lines(text);
  std::vector<int32_t> words;
  std::vector<int32_t> given_labels;
  fasttext::Predictions top_prediction;
  std::vector<int32_t> label_indexes;
  while (lines.peek() != std::istringstream::traits_type::eof()) {
    dictionary->getLine(lines, words, given_labels);
    top_prediction.clear();
    model.predict(1, words, top_prediction);
    label_indexes.push_back(top_prediction.empty() ? -1 : top_prediction.front().second);
  }
  return label_indexes;
}

void run_train(const std::vector<std::string>& command_line) {
  fasttext::Args settings;
  settings.parseArgs(command_line);
  fasttext::FastText model;
  std::cout << measure_seconds([&] { model.train(settings); }) << '\n';
  model.saveModel(settings.output);
}

void run_classify(const std::string& model_path, std::string text, const std::string& locale) {
  const auto breaker = locale.empty() ? nullptr : make_word_breaker(locale);
  fasttext::FastText model;
  std::vector<int32_t> label_indexes;
  std::cout << measure_seconds([&] { model.loadModel(model_path); }) << '\n';
  std::cout << measure_seconds([&] {
    if (breaker) {
      text = segment_words(text, *breaker);
    }
    label_indexes = predict_lines(model, text);
  }) << '\n';
  for (const int32_t label_index : label_indexes) {
    std::cout << (label_index < 0 ? "" : model.getDictionary()->getLabel(label_index)) << '\n';
  }
}

void run_tag(const std::string& model_path, const std::string& text, float threshold) {
  fasttext::FastText model;
  model.loadModel(model_path);
  const auto dictionary = model.getDictionary();
  fasttext::Predictions all_predictions;
  std::vector<std::size_t> line_ends;
  std::cout << measure_seconds([&] {
    std::istringstream lines(text);
    std::vector<int32_t> words;
    std::vector<int32_t> given_labels;
    fasttext::Predictions predictions;
    while (lines.peek() != std::istringstream::traits_type::eof()) {
      dictionary->getLine(lines, words, given_labels);
      predictions.clear();
      model.predict(dictionary->nlabels(), words, predictions, threshold);
      all_predictions.insert(all_predictions.end(), predictions.begin(), predictions.end());
      line_ends.push_back(all_predictions.size());
    }
  }) << '\n';
  std::size_t next = 0;
  for (const std::size_t line_end : line_ends) {
    for (; next < line_end; ++next) {
      const auto [log_probability, label_index] = all_predictions[next];
      std::cout << dictionary->getLabel(label_index) << ' ' << std::exp(log_probability) << ' ';
    }
    std::cout << '\n';
  }
}

bool dispatch_command(const std::vector<std::string>& arguments) {
  const std::string command = arguments.size() > 1 ? arguments[1] : "";
  if (command == "supervised") {
    run_train(arguments);
  } else if (command == "classify" && (arguments.size() == 4 || arguments.size() == 5)) {
    run_classify(arguments[2], read_file(arguments[3]), arguments.size() == 5 ? arguments[4] : "");
  } else if (command == "tag" && arguments.size() == 5) {
    run_tag(arguments[2], read_file(arguments[3]), std::stof(arguments[4]));
  } else if (command == "segment" && arguments.size() == 4) {
    std::cout << segment_words(read_file(arguments[2]), *make_word_breaker(arguments[3]));
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (dispatch_command({argv, argv + argc})) {
      return EXIT_SUCCESS;
    }
    std::cerr << kUsage;
  } catch (const std::exception& error) {
    std::cerr << "fasttext_timer: " << error.what() << '\n';
  }
  return EXIT_FAILURE;
}
