#include "analysis/report/output/rate_output.h"

#include <array>
#include <cmath>
#include <cstddef>
#include <format>
#include <utility>

#include "core/text.h"

namespace meshjury::report {
namespace {

struct BdStatusText {
  std::string_view key;
  std::string_view remark;
};

BdStatusText describe_bd_status(statistics::BdStatus status) {
  constexpr auto texts =
      std::to_array<BdStatusText>({{"ok", ""},
                                   {"too_few_points", "a curve has fewer than two rates"},
                                   {"not_increasing", "a curve does not improve with rate"},
                                   {"no_overlap", "the curves share no range of quality"},
                                   {"insufficient_overlap", "the curves share too little range of quality"}});
  return texts[std::to_underlying(status)];
}

void append_bd_values(JsonObjectWriter& writer, double percent, double low, double high) {
  writer.append_member("percent", percent);
  writer.append_member("ci95_low", low);
  writer.append_member("ci95_high", high);
}

JsonText serialize_quality_delta(double difference, double low, double high) {
  JsonObjectWriter writer;
  writer.append_member("difference", difference);
  writer.append_member("ci95_low", low);
  writer.append_member("ci95_high", high);
  return writer.finish_text();
}

JsonText serialize_curve_comparison(const results::RateQuality& rate_quality,
                                    const results::CurveComparison& comparison) {
  const auto& [rate, quality] = comparison.summary;
  JsonArrayWriter contents;
  for (std::size_t c = 0; c < rate.contents.size(); ++c) {
    const auto& [delta, low, high] = rate.contents[c];
    const statistics::ContentDelta& quality_delta = quality.contents[c];
    JsonObjectWriter content;
    content.append_member("content", rate_quality.contents[c]);
    append_bd_values(content, delta.value, low, high);
    content.append_member("status", describe_bd_status(delta.status).key);
    content.append_member("overlap", delta.overlap);
    content.append_member("merged_point_count", delta.merged_point_count);
    content.append_member("bd_quality", serialize_quality_delta(quality_delta.delta.value, quality_delta.ci95_low,
                                                                quality_delta.ci95_high));
    contents.push_back(content.finish_text());
  }
  JsonObjectWriter writer;
  writer.append_member("anchor", rate_quality.curve_names[rate_quality.anchor]);
  writer.append_member("test", rate_quality.curve_names[comparison.test]);
  append_bd_values(writer, rate.overall.score, rate.overall.ci95_low, rate.overall.ci95_high);
  writer.append_member("measure", comparison.measure);
  writer.append_member("is_metric", comparison.is_metric);
  writer.append_member("content_count", rate.overall.n);
  writer.append_member("bd_quality", serialize_quality_delta(quality.overall.score, quality.overall.ci95_low,
                                                             quality.overall.ci95_high));
  writer.append_member("contents", contents.finish_text());
  return writer.finish_text();
}

JsonText serialize_rate_points(const results::Analysis& analysis, const results::RateQuality& rate_quality) {
  JsonArrayWriter points;
  for (const std::vector<results::RateCurve>& curves : rate_quality.curves) {
    for (std::size_t k = 0; k < curves.size(); ++k) {
      for (const auto [stimulus, rate] : curves[k]) {
        JsonObjectWriter point;
        point.append_member("stimulus", analysis.stimuli[stimulus].stimulus);
        point.append_member("content", analysis.stimuli[stimulus].content);
        point.append_member("curve", rate_quality.curve_names[k]);
        point.append_member("rate", rate);
        points.push_back(point.finish_text());
      }
    }
  }
  return points.finish_text();
}

std::string format_bd_sentence(const results::RateQuality& rate_quality, const results::CurveComparison& comparison) {
  const std::string& test = rate_quality.curve_names[comparison.test];
  const std::string& anchor = rate_quality.curve_names[rate_quality.anchor];
  const statistics::Estimate& mean = comparison.summary.rate.overall;
  if (mean.n == 0) return std::format("No content has curves of {} and {} that give a BD-rate.", test, anchor);
  const std::size_t content_count = rate_quality.contents.size();
  const std::string scope = mean.n == content_count ? format_count(mean.n, "content")
                                                    : std::format("{} of the {} contents", mean.n, content_count);
  const std::string interval = std::isnan(mean.ci95_low)
                                   ? "no interval"
                                   : std::format("95% CI {:+.1f}% to {:+.1f}%", mean.ci95_low, mean.ci95_high);
  const std::string values = std::format("BD-rate {:+.1f}%, {}, on {}", mean.score, interval, scope);
  if (mean.ci95_high < 0 || mean.ci95_low > 0) {
    return std::format("At equal {}, {} needs {} rate than {} ({}).", comparison.measure, test,
                       mean.score < 0 ? "a lower" : "a higher", anchor, values);
  }
  return std::format("At equal {}, {} does not differ significantly in rate from {} ({}).", comparison.measure, test,
                     anchor, values);
}

}  // namespace

void append_rate_members(const results::Analysis& analysis, const results::RateQuality& rate_quality,
                         JsonObjectWriter& writer) {
  JsonObjectWriter description;
  description.append_member("unit", rate_quality.unit);
  description.append_member("source", rate_quality.source);
  description.append_member("curve_factor", rate_quality.curve_factor);
  description.append_member("note", join_strings(rate_quality.notes, " "));
  description.append_member("points", serialize_rate_points(analysis, rate_quality));
  writer.append_member("rate", description.finish_text());
  JsonArrayWriter comparisons;
  for (const results::CurveComparison& comparison : rate_quality.comparisons)
    comparisons.push_back(serialize_curve_comparison(rate_quality, comparison));
  writer.append_member("bd_rate", comparisons.finish_text());
}

std::string describe_rate_method(const results::RateQuality& rate_quality) {
  std::string text = std::format("The rate is {}.", rate_quality.source);
  if (!rate_quality.curve_factor.empty())
    text += std::format(" Each level of the factor {} has one curve for each content.", rate_quality.curve_factor);
  if (rate_quality.comparisons.empty()) return text;
  text += std::format(
      " BD-rate is the mean change in rate from {} at equal quality, by piecewise cubic interpolation (PCHIP) of the "
      "logarithm of the rate, averaged over contents; a negative value is a saving.",
      rate_quality.curve_names[rate_quality.anchor]);
  if (rate_quality.resample_count == 0) return text + " Its 95% intervals are over contents only.";
  text += std::format(
      " The scores' 95% intervals use {} bootstrap resamples of the observers, and those of means "
      "also allow for the variation between contents.",
      rate_quality.resample_count);
  return rate_quality.comparisons.back().is_metric ? text + " The metrics' intervals are over contents only." : text;
}

std::vector<std::string> format_bd_sentences(const results::RateQuality& rate_quality) {
  std::vector<std::string> sentences;
  for (const results::CurveComparison& comparison : rate_quality.comparisons) {
    if (!comparison.is_metric) sentences.push_back(format_bd_sentence(rate_quality, comparison));
  }
  return sentences;
}

TextTable make_bd_mean_table(const results::RateQuality& rate_quality) {
  TextTable table{{"Measure", "Test", "Anchor", "Contents", "BD-rate (%)", "95% low", "95% high"}};
  table.rows.reserve(rate_quality.comparisons.size());
  for (const results::CurveComparison& comparison : rate_quality.comparisons) {
    const statistics::Estimate& mean = comparison.summary.rate.overall;
    table.rows.push_back({comparison.measure, rate_quality.curve_names[comparison.test],
                          rate_quality.curve_names[rate_quality.anchor], static_cast<double>(mean.n), mean.score,
                          mean.ci95_low, mean.ci95_high});
  }
  return table;
}

TextTable make_bd_content_table(const results::RateQuality& rate_quality, bool includes_metrics) {
  TextTable table{{"Measure", "Test", "Content", "BD-rate (%)", "95% low", "95% high", "Remark"}};
  for (const results::CurveComparison& comparison : rate_quality.comparisons) {
    if (comparison.is_metric && !includes_metrics) continue;
    for (std::size_t c = 0; c < rate_quality.contents.size(); ++c) {
      const auto& [delta, low, high] = comparison.summary.rate.contents[c];
      const std::string remark = delta.status == statistics::BdStatus::ok && delta.merged_point_count > 0
                                     ? std::format("{} merged", format_count(delta.merged_point_count, "point"))
                                     : std::string(describe_bd_status(delta.status).remark);
      table.rows.push_back({comparison.measure, rate_quality.curve_names[comparison.test], rate_quality.contents[c],
                            delta.value, low, high, remark});
    }
  }
  return table;
}

std::string format_as_text(const results::RateQuality& rate_quality, const TextOptions& options) {
  std::string text = "\n" + format_labelled_paragraph("Rate", describe_rate_method(rate_quality));
  for (const std::string& note : rate_quality.notes) text += format_labelled_paragraph("Note", note);
  for (const std::string& sentence : format_bd_sentences(rate_quality))
    text += format_labelled_paragraph("BD-rate", sentence);
  text += format_table_section("BD-rate, mean over contents", make_bd_mean_table(rate_quality), options);
  return text +
         format_table_section("BD-rate by content", make_bd_content_table(rate_quality, options.verbose), options);
}

}  // namespace meshjury::report
