// The race on a surface's active cells.
#include "inkvis/lab/rivals.hpp"
#include "inkvis/lab/verify.hpp"
#include "lab/trial.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

class CellTrial final : public Trial {
 public:
  explicit CellTrial(Device& device) : device_(device) {}

  std::vector<StrategyInfo> entrants() const override { return strategies_on(device_); }

  LevelResults prepare(const RaceSubject& subject) override {
    volume_ = subject.volume;
    // Cold, so that the bandwidth means something: the index would only shorten the stage that all share.
    request_ = surface_request(subject.scene, 0, device_, *volume_);
    request_.index = nullptr;
    reference_.emplace(device_, volume_->view(), request_);
    reference_mesh_.reset();
    const Box& box = *request_.crop;
    const auto cells = static_cast<double>(box.has_cells() ? sample_count(box.extent() - Int3{1, 1, 1}) : 1);
    return {subject.scene.first().surfaces[0].level.amount, static_cast<double>(reference_->count()) / cells};
  }

  bool verify(StrategyResult& entry) override {
    request_.strategy = kOrderedStrategy;
    if (!reference_mesh_) reference_mesh_ = fingerprint(device_, mesh_.span(extract().size));
    // Wiped, so that what the last strategy wrote cannot pass for this one's.
    const MeshSpan room = mesh_.room();
    device_.fill(room.indices, 0xff, room.size.triangles * 3 * sizeof(uint32_t));
    device_.fill(room.vertices, 0xff, room.size.vertices * sizeof(Vertex));
    request_.strategy = entry.strategy.name;
    const SurfaceReport report = extract();
    entry.active = report.active_cells;
    entry.scratch_bytes = report.scratch_bytes;
    entry.launches = report.launches;
    entry.host_waits = report.host_waits;
    entry.floor_bytes = volume_->view().bytes() + report.size.bytes();
    return reference_->matches(device_, report, entry.strategy.ordering) &&
           fingerprint(device_, mesh_.span(report.size)) == reference_mesh_;
  }

  StageTimes time() override { return extract().milliseconds; }

 private:
  SurfaceReport extract() { return extractor_.extract(volume_->view(), request_, mesh_); }

  Device& device_;
  SharedVolume volume_;
  SurfaceRequest request_;
  SurfaceExtractor extractor_{device_, lab::make_selector};
  MeshBuffers mesh_{device_.memory()};
  std::optional<ReferenceCells> reference_;
  std::optional<uint64_t> reference_mesh_;
};

}  // namespace

std::unique_ptr<Trial> make_cell_trial(Device& device) { return std::make_unique<CellTrial>(device); }

}  // namespace inkvis
