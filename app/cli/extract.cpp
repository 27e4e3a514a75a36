#include <fmt/format.h>

#include "cli/terminal.hpp"
#include "mesh/writers.hpp"
#include "scene/product_report.hpp"
#include "scene/scene_file.hpp"

namespace inkvis {

void run_extract(const Invocation& invocation) {
  check_output(invocation.output, mesh_extensions());
  check_output(invocation.table, {".csv", ".json"});
  check_output(invocation.save_scene, {".json"});
  check_clashes({invocation.output, invocation.table}, invocation, {invocation.scene.source.file});
  const auto [backend, reason] = choose_backend(invocation.machine);
  note_fallbacks(invocation, *backend, reason);

  const bool reports = invocation.json || invocation.output.empty();
  const ProductOptions options{.measuring = !invocation.table.empty() ? Measuring::needed
                                            : reports                 ? Measuring::if_possible
                                                                      : Measuring::none,
                               .memory_limit = invocation.machine.memory_limit,
                               .spool_beside = invocation.output};
  const Product product = [&, backend = backend.get()] {
    TerminalProgress progress("Extracting");
    return make_product(*backend, invocation.scene, nullptr, options, progress);
  }();
  check_clashes({invocation.output, invocation.table}, invocation, product.info.files);
  note_all(product.info.notes);
  note_all(product.notes);
  for (size_t i = 0; i < product.parts.size(); ++i) {
    const double level = product.scene.shape.surfaces[i].level.amount;
    if (invocation.scene.shape.surfaces[i].level.kind != Level::Kind::value)
      note(fmt::format("the level is {:.{}g}", level, product.info.type == SampleType::float64 ? 15 : 7));
    if (product.parts[i].triangles == 0)
      note(fmt::format("the surface at level {:g} is empty; `inkvis info` shows the range of values", level));
  }

  if (!invocation.output.empty()) {
    TerminalProgress progress("Writing");
    note_all(write_mesh(product.world(), invocation.output, progress));
  }
  if (!invocation.table.empty()) write_pieces(product, invocation.table);
  if (!invocation.save_scene.empty()) write_scene(product.scene, invocation.save_scene);
  if (invocation.json) return print(product_json(product, false));
  for (const auto& [label, value] : product_summary(product)) print(fmt::format("{:<17}{}\n", label, printable(value)));
}

}  // namespace inkvis
