#include <cmath>
#include <map>
#include <set>

#include <pugixml.hpp>

#include "analysis/report/plots/chart.h"
#include "analysis/report/plots/point_labels.h"
#include "analysis/report/plots/svg_writer.h"
#include "analysis/report/plots/text_format.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;

TEST_CASE("report: numbers are formatted with significant digits or fixed decimals") {
  CHECK(report::format_significant(0.0012345) == "0.00123");
  CHECK(report::format_significant(0.099999) == "0.100");
  CHECK(report::format_significant(-12.345) == "−12.3");
  CHECK(report::format_significant(12345.6) == "12346");
  CHECK(report::format_significant(2.5e-9) == "2.50e-09");
  CHECK(report::format_fixed(-0.001, 2) == "0.00");
  CHECK(report::format_significant(NAN).empty());
  CHECK(report::format_fixed(INFINITY, 2).empty());
}

TEST_CASE("report: markup escaping handles special characters and invalid UTF-8") {
  CHECK(report::escape_markup("<a href=\"x\">O'Brien & 椅子") == "&lt;a href=&quot;x&quot;&gt;O&#39;Brien &amp; 椅子");
  CHECK(report::escape_markup("a\x01z\xff") == "a z\uFFFD");
}

TEST_CASE("report: an elided label fits, keeps both ends and splits no code point") {
  CHECK(report::elide_middle("short", 100, 12) == "short");
  const std::string label = report::elide_middle("椅子椅子椅子椅子椅子椅子椅子_draco_10", 120, 12);
  CHECK(report::estimate_text_width(label, 12) <= 120);
  CHECK(label.starts_with("椅子"));
  CHECK(label.ends_with("_10"));
  CHECK(report::escape_markup(label) == label);
}

TEST_CASE("report: an axis contains its data and has distinct ticks, at any scale") {
  Random random(5);
  for (int run = 0; run < 2000; ++run) {
    const bool logarithmic = run % 4 == 0;
    const double size = std::pow(10, random.draw_uniform(-12, 12));
    const double low = size * random.draw_uniform(logarithmic ? 0.01 : -1, 1);
    const double high = low + (run % 10 == 1 ? 0 : size * std::pow(10, random.draw_uniform(-2, 3)));
    const report::AxisRange range({.logarithmic = logarithmic}, {low, NAN, high, INFINITY});
    CAPTURE(low);
    CAPTURE(high);
    REQUIRE((range.contains_value(low) && range.contains_value(high)));
    const std::vector<report::Tick> ticks = range.compute_ticks(6);
    std::set<std::string> labels;
    for (const report::Tick& tick : ticks) labels.insert(tick.label);
    REQUIRE(ticks.size() >= 2);
    REQUIRE(ticks.size() <= 10);
    REQUIRE(labels.size() == ticks.size());
  }
  CHECK(report::AxisRange({}, {}).contains_value(0.5));
  CHECK(report::AxisRange({}, {-4.2, 4.3}).compute_ticks(3).size() >= 3);
}

TEST_CASE("report: a point's position agrees with the axis ticks") {
  report::Panel panel{.x = {.included_values = {0, 40}}, .y = {.included_values = {1, 1000}, .logarithmic = true}};
  panel.series.push_back({.points = {{30, 100}, {NAN, 10}}});
  pugi::xml_document svg;
  REQUIRE(svg.load_string(report::format_as_svg(report::draw_chart({panel}), "title").c_str()));
  std::map<std::string, pugi::xml_node> x_labels;
  std::map<std::string, pugi::xml_node> y_labels;
  for (const pugi::xml_node text : svg.child("svg").children("text")) {
    (std::string(text.attribute("text-anchor").value()) == "end" ? y_labels : x_labels)[text.text().get()] = text;
  }
  const pugi::xpath_node_set circles = svg.select_nodes("//circle");
  REQUIRE(circles.size() == 1);
  CHECK(circles[0].node().attribute("cx").as_double() == x_labels.at("30").attribute("x").as_double());
  const auto get_baseline = [&](const char* label) { return y_labels.at(label).attribute("y").as_double(); };
  CHECK(std::abs(circles[0].node().attribute("cy").as_double() - get_baseline("100")) < 5);
  CHECK(get_baseline("10") - get_baseline("100") ==
        doctest::Approx(get_baseline("1") - get_baseline("10")).epsilon(0.01));
  CHECK(get_baseline("10") > get_baseline("100"));
}

TEST_CASE("report: labels of crowded points never overlap each other or a point") {
  Random random(9);
  report::LabelPlacer placer({0, 0, 300, 200});
  std::vector<report::Point2d> points;
  std::vector<report::Rectangle2d> occupied;
  for (int i = 0; i < 60; ++i) {
    points.push_back({random.draw_uniform(0, 300), random.draw_uniform(0, 200)});
    placer.add_obstacle(points.back());
    occupied.push_back({points.back().x - 3, points.back().y - 3, points.back().x + 3, points.back().y + 3});
  }
  for (const report::Point2d& point : points) {
    const auto box = placer.place_label(point, 30, 11);
    if (!box) continue;
    CHECK((box->left >= 0 && box->top >= 0 && box->right <= 300 && box->bottom <= 200));
    for (const report::Rectangle2d& other : occupied) {
      REQUIRE((box->right <= other.left || other.right <= box->left || box->bottom <= other.top ||
               other.bottom <= box->top));
    }
    occupied.push_back(*box);
  }
  CHECK(occupied.size() > 60 + 35);
}

TEST_CASE("report: images are embedded in Base64, matching RFC 4648's examples") {
  for (const auto& [bytes, encoded] :
       {std::pair{"foob", "Zm9vYg=="}, {"fooba", "Zm9vYmE="}, {"foobar", "Zm9vYmFy"}, {"\xff\xfe\xfd", "//79"}}) {
    report::Canvas canvas;
    canvas.draw_image({}, 10, bytes);
    test::check_contains(report::format_as_svg(canvas.finish_drawing(10, 10), ""),
                         std::string("base64,") + encoded + '"');
  }
}
