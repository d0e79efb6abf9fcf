#include "analysis/report/plots/label_set.h"

#include <array>
#include <cstddef>
#include <format>
#include <set>
#include <string>
#include <vector>

#include <pugixml.hpp>

#include "analysis/report/plots/chart.h"
#include "analysis/report/plots/heat_map.h"
#include "analysis/report/plots/image_grid.h"
#include "analysis/report/plots/interval_plot.h"
#include "analysis/report/plots/svg_writer.h"
#include "analysis/report/plots/text_format.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;

namespace {

std::vector<std::string> make_five_factor_labels() {
  std::vector<std::string> labels;
  labels.reserve(32);
  for (int i = 0; i < 32; ++i) {
    labels.push_back(std::format("draco_{}, {}, quadric_{}, geometry_quantization {}, texture_resolution {}",
                                 i % 2 == 0 ? "edgebreaker" : "sequential", i / 2 % 2 == 0 ? "low" : "high",
                                 i / 4 % 2 == 0 ? 25 : 75, i / 8 % 2 == 0 ? 8 : 11, i / 16 == 0 ? 512 : 2048));
  }
  return labels;
}

// Returns variants of one random label, which differ from it in one token.
std::vector<std::string> make_similar_labels(Random& random) {
  constexpr std::array tokens{
      "draco", "quantization", "quantisation", "椅子", "椅",  "Жук", "8", "11",   "0.5", "-", "_", ", ",
      " ",     "  ",           "\n",           "…",    " #1", " (",  ")", "\xff", ""};
  std::vector<std::string> base(1 + random.draw_index(25));
  for (std::string& token : base) token = tokens[random.draw_index(tokens.size())];
  std::vector<std::string> labels(1 + random.draw_index(12));
  for (std::string& label : labels) {
    const std::size_t changed_index = random.draw_index(base.size());
    for (std::size_t i = 0; i < base.size(); ++i)
      label += i == changed_index ? tokens[random.draw_index(tokens.size())] : base[i];
  }
  return labels;
}

std::size_t count_distinct_values(const report::Drawing& drawing, const char* xpath) {
  pugi::xml_document svg;
  REQUIRE(svg.load_string(report::format_as_svg(drawing, "").c_str()));
  std::set<std::string> values;
  for (const pugi::xpath_node& match : svg.select_nodes(xpath))
    values.insert(match.node() ? match.node().text().get() : match.attribute().value());
  return values.size();
}

}  // namespace

TEST_CASE("labels: shared words are removed first, and those that name a number last") {
  std::vector<std::string> labels = make_five_factor_labels();
  labels.emplace_back("reference");
  const auto shorten_first = [&](double width) { return report::shorten_labels(labels, width, 11).at(labels[0]); };
  CHECK(shorten_first(600) == labels[0]);
  CHECK(shorten_first(370) == "edgebreaker, low, quadric_25, quantization 8, resolution 512");
  CHECK(shorten_first(190) == "edgebreaker, low, 25, 8, 512");
  CHECK(report::shorten_labels(labels, 190, 11).at("reference") == "reference");
}

TEST_CASE("labels: a label without separators keeps the characters that differ") {
  const std::string padding(40, 'x');
  const std::vector<std::string> labels{padding + "10" + padding, padding + "12" + padding};
  const report::ShortLabels shortened = report::shorten_labels(labels, 120, 11);
  test::check_contains(shortened.at(labels[0]), "10");
  test::check_contains(shortened.at(labels[1]), "12");
}

TEST_CASE("labels: a title that is too long wraps between its name and its author") {
  const std::vector<std::string> titles{"Geometric Laplacian GL1 (after Karni and Gotsman)"};
  CHECK(report::wrap_labels(titles, 500, 12, 2).at(titles[0]) == titles);
  CHECK(report::wrap_labels(titles, 200, 12, 2).at(titles[0]) ==
        std::vector<std::string>{"Geometric Laplacian GL1", "(after Karni and Gotsman)"});
}

TEST_CASE("labels: distinct labels stay distinct, fit and are valid text") {
  Random random(17);
  for (int run = 0; run < 400; ++run) {
    CAPTURE(run);
    const std::vector<std::string> labels = make_similar_labels(random);
    const double width = random.draw_uniform(5, 250);
    const std::size_t max_line_count = 1 + random.draw_index(3);
    const report::WrappedLabels wrapped = report::wrap_labels(labels, width, 11, max_line_count);
    std::set<std::vector<std::string>> results;
    for (const std::string& label : labels) {
      const std::vector<std::string>& lines = wrapped.at(label);
      results.insert(lines);
      REQUIRE(lines.size() <= max_line_count);
      for (const std::string& line : lines) {
        CAPTURE(line);
        REQUIRE(report::normalize_text(line) == line);
        if (width >= 40) REQUIRE(report::estimate_text_width(line, 11) <= width + 0.02);
      }
    }
    REQUIRE(results.size() == std::set(labels.begin(), labels.end()).size());
  }
}

TEST_CASE("labels: each kind of plot draws a distinct text for each label") {
  const std::string padding(90, 'x');
  std::vector<std::string> labels;
  for (const char difference : {'a', 'b', 'c', 'd'}) labels.push_back(std::format("x{0}{1}{0}", padding, difference));
  const auto check_labels = [&](const report::Drawing& drawing, const char* plot_name) {
    CHECK_MESSAGE(count_distinct_values(drawing, "//text[starts-with(., 'xx')]") == labels.size(), plot_name);
  };
  report::IntervalPanel rows;
  report::Panel legend;
  report::Panel points{.x = {.included_values = {-4, 6}}, .series = {{}}};
  report::TileGroup tiles;
  std::vector<report::Panel> titled_panels;
  for (const std::string& label : labels) {
    rows.rows.push_back({label});
    legend.series.push_back({label});
    points.series[0].points.push_back({.y = static_cast<double>(rows.rows.size()), .name = label, .labelled = true});
    tiles.tiles.push_back({"", label});
    titled_panels.push_back({label});
  }
  check_labels(report::draw_intervals({rows}, {}), "intervals");
  check_labels(report::draw_chart({legend}), "legend");
  check_labels(report::draw_chart({points}), "points");
  check_labels(report::draw_chart(titled_panels), "titles");
  check_labels(report::draw_chart({{.x = {.categories = labels}}}), "categories");
  check_labels(report::draw_image_grid({tiles}, 4), "tiles");
  check_labels(report::draw_heat_maps({{labels, labels, std::vector<double>(16, 0.5)}}), "heat map");
}

TEST_CASE("report: series styles follow the name across panels, and differ without colour") {
  const auto make_series = [](const char* name) {
    return report::Series{.name = name, .style = report::Series::Style::joined, .points = {{0, 1}, {1, 2}}};
  };
  std::vector<report::Panel> panels{
      {.x = {.categories = {"low", "high"}}, .series = {make_series("a"), make_series("b"), make_series("c")}},
      {.series = {make_series("c")}}};
  report::assign_series_styles(panels);
  CHECK(panels[1].series[0].palette_index == panels[0].series[2].palette_index);
  CHECK(panels[0].series[0].x_offset < 0);
  CHECK(panels[0].series[0].x_offset == -panels[0].series[2].x_offset);
  CHECK(panels[1].series[0].x_offset == 0);
  const report::Drawing drawing = report::draw_chart(panels, {.legend_title = "codec"});
  CHECK(count_distinct_values(drawing, "//polyline/@stroke-dasharray") == 2);  // the first series is solid
  CHECK(count_distinct_values(drawing, "//text[. = 'codec']") == 1);
}
