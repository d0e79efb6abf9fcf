// Each expected value is the output of its authors' program for the named pair of meshes, as recorded in
// metrics/expected/generated-seed1.json (level 5) and generated-seed1-level6.json of the reference data.
// - MSDM: MEPP 1 (github.com/MEPP-team/MEPP, e48ca42) with its default radii.
// - MSDM2: MEPP2 (github.com/MEPP-team/MEPP2, d977d05) with three scales, as the mean of both directions.
// - FMPD: the MATLAB code of Wang, Torkhani and Montanvert (in github.com/psapirstein/mesh-comparing, b6da418), run in
//   GNU Octave 7.3.

#include <optional>
#include <string>

#include "tests/analysis/metrics/meshes/recorded_pairs.h"
#include "tests/analysis/metrics/meshes/sample_meshes.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/json_checks.h"

namespace meshjury::test {
namespace {

using NoiseRegion = RecordedMeshGenerator::Region;

struct AuthorsValues {
  std::optional<double> msdm;  ///< empty if the connectivity differs
  double msdm2, fmpd;
};

void check_authors_values(const std::string& pair_name, const Mesh& reference, const Mesh& distorted,
                          const AuthorsValues& expected) {
  CAPTURE(pair_name);
  if (expected.msdm) check_close(compute_metric_value(reference, distorted, "msdm"), *expected.msdm, 1e-6);
  // MEPP2 breaks ties between equally near triangles in the order of its search tree.
  check_close(compute_metric_value(reference, distorted, "msdm2"), expected.msdm2, 1e-3);
  check_close(compute_metric_value(reference, distorted, "fmpd"), expected.fmpd, 1e-7);
}

TEST_CASE("MSDM, MSDM2 and FMPD match their authors' values on meshes of 10,242 vertices") {
  const RecordedMeshGenerator generator(5);
  const Mesh& reference = generator.get_reference();
  check_authors_values("noise_on_smooth", reference, generator.add_noise(5, 0.06, NoiseRegion::smooth_side),
                       {.msdm = 0.492152865, .msdm2 = 0.5066289515, .fmpd = 0.3868950692});
  check_authors_values("noise_on_rough", reference, generator.add_noise(5, 0.06, NoiseRegion::rough_side),
                       {.msdm = 0.273385179, .msdm2 = 0.198943409, .fmpd = 0.08322946318});
  check_authors_values("smooth_taubin", reference, generator.smooth_reference({0.5, -0.53}, 5),
                       {.msdm = 0.184010418, .msdm2 = 0.1413521202, .fmpd = 0.07852401184});
  check_authors_values("retessellated", reference, generator.resample_surface(),
                       {.msdm2 = 0.2672002294, .fmpd = 0.1770492336});
  check_authors_values("open_noise", generator.remove_cap(reference),
                       generator.remove_cap(generator.add_noise(4, 0.1, NoiseRegion::everywhere)),
                       {.msdm = 0.61009225, .msdm2 = 0.5754605531, .fmpd = 0.6539393655});
}

// At level 5, few windows extend beyond the one-ring of their centre.
TEST_CASE("MSDM, MSDM2 and FMPD match their authors' values when windows span several rings") {
  const RecordedMeshGenerator generator(6);
  check_authors_values("noise_low", generator.get_reference(), generator.add_noise(3, 0.02, NoiseRegion::everywhere),
                       {.msdm = 0.348498718, .msdm2 = 0.3796486309, .fmpd = 0.1513111354});
}

}  // namespace
}  // namespace meshjury::test
