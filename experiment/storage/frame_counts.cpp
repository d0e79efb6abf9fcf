#include "experiment/storage/frame_counts.h"

#include <string_view>

namespace meshjury::experiment {

std::vector<StimulusFrameCounts> count_frames_by_stimulus(const Database& database) {
  constexpr std::string_view sql = R"(
WITH showings AS (
  SELECT DISTINCT p.trial, p.number, t.sitting, t.content, json_extract(shown.value, '$[0]') AS stimulus, p.duration_s,
         p.frames, p.dropped_frames
  FROM trials t JOIN phases p ON p.trial = t.id, json_each(p.shown) shown
  WHERE t.role <> 'training' AND p.frames > 0),
rated AS (
  SELECT *, total(frames) OVER same_pc / total(duration_s) OVER same_pc AS mean_fps
  FROM showings WINDOW same_pc AS (PARTITION BY sitting, content))
SELECT r.content, r.stimulus, total(duration_s), sum(frames), sum(dropped_frames), total(duration_s * mean_fps)
FROM rated r JOIN stimuli m ON m.id = r.stimulus GROUP BY m.rowid ORDER BY r.content, m.rowid)";
  const TextTable table = database.query_table(sql);
  std::vector<StimulusFrameCounts> counts;
  counts.reserve(table.rows.size());
  for (const auto& row : table.rows) {
    counts.push_back({format_cell(row[0]), format_cell(row[1]), cell_to_double(row[2]), cell_to_size(row[3]),
                      cell_to_size(row[4]), cell_to_double(row[5])});
  }
  return counts;
}

}  // namespace meshjury::experiment
