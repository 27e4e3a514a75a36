#include "inkvis/mesh/restoring.hpp"

#include "inkvis/device/for_each.hpp"
#include "inkvis/mesh/mesh_space.hpp"
#include "inkvis/mesh/pieces.hpp"

namespace inkvis {
namespace {

/// A piece is offset until its volume is this near, so many times at most. Only specks at the limit of float32 stay
/// further off than kWorstError.
constexpr double kGoodError = 2e-4;
constexpr int kMostRestorings = 4;
constexpr double kWorstError = 5e-3;

/// A sum in fixed point, which comes out the same in any order.
struct FixedSum {
  static constexpr double kCoarse = 0x1p10, kFine = 0x1p32;

  uint64_t coarse, fine;

  INKVIS_HD void add(double value) {
    const double whole = std::floor(value * kCoarse);
    atomic_add(&coarse, static_cast<uint64_t>(static_cast<int64_t>(whole)));
    atomic_add(&fine, static_cast<uint64_t>((value * kCoarse - whole) * kFine));
  }

  INKVIS_HD double value() const {
    return (static_cast<double>(static_cast<int64_t>(coarse)) + static_cast<double>(fine) / kFine) / kCoarse;
  }
};

struct Account {
  enum class State : uint32_t { unmeasured, settled, off, far_off };

  /// Volumes are measured from a point of the piece, so that a small one does not cancel away.
  Float3 base;
  State state;
  uint32_t is_open;
  /// How far to move its surface outward.
  float offset;
  double wanted;
  FixedSum volume, area;
};

struct Accounts {
  PieceLabels::View labels;
  Account* accounts;

  INKVIS_HD Account& of(uint64_t vertex) const { return accounts[labels.numbers[vertex]]; }
};

struct OpenAccount : Accounts {
  const Vertex* vertices;
  RingsView rings;
  MeshSpace space;

  INKVIS_HD void operator()(uint64_t vertex) const {
    if (labels.is_first(vertex)) of(vertex).base = space.place(vertices[vertex].position);
    if (rings[vertex].gaps() != 0) atomic_store(&of(vertex).is_open, 1);
  }
};

/// A vertex's part of its piece's volume, and of the rate at which that grows with the offset.
struct alignas(8) Term {
  float volume, area;
};

/// Also gives each vertex its normal.
struct MeasureVertex : Accounts {
  const Vertex* vertices;
  RingsView rings;
  Box box;
  MeshSpace space;
  Term* terms;
  uint32_t* normals;
  bool skips_settled;

  INKVIS_HD void operator()(uint64_t vertex) const {
    const Account& account = of(vertex);
    if (skips_settled && account.state == Account::State::settled) return;
    const Float3 index = vertices[vertex].position, here = space.place(index);
    const auto spoke = [&](uint32_t other) { return space.place(vertices[other].position) - here; };
    const uint32_t faces = level_axes(index - box.low.as<float>()) | level_axes(index - box.high.as<float>());
    const Float3 sum = rings[vertex].normal_sum(spoke);
    const Float3 normal = shading_normal(rings[vertex], sum, faces, spoke) * space.stretch(index);
    terms[vertex] = {dot(here - account.base, sum) * (1.0F / 18), faces != 0 ? 0 : length(normal) / 6};
    normals[vertex] = length(normal) > 0 ? pack_direction(normal) : vertices[vertex].normal;
  }
};

/// Sums a run of vertices privately for as long as they are of one piece, which keeps atomics rare.
struct SumTerms : Accounts {
  static constexpr uint64_t kRun = 64;

  const Term* terms;
  uint64_t count;

  INKVIS_HD void operator()(uint64_t run) const {
    const uint64_t end = lesser((run + 1) * kRun, count);
    for (uint64_t vertex = run * kRun; vertex < end;) {
      const uint32_t number = labels.numbers[vertex];
      double volume = 0, area = 0;
      for (; vertex < end && labels.numbers[vertex] == number; ++vertex) {
        volume += terms[vertex].volume;
        area += terms[vertex].area;
      }
      if (accounts[number].state == Account::State::settled) continue;
      accounts[number].volume.add(volume);
      accounts[number].area.add(area);
    }
  }
};

/// The first sum is the volume to keep. Each later one gives a step of Newton's method towards it.
struct Balance : Accounts {
  uint32_t* unsettled;

  INKVIS_HD void operator()(uint64_t piece) const {
    Account& account = accounts[piece];
    if (account.state == Account::State::settled) return;
    const double volume = account.volume.value(), area = account.area.value();
    account.volume = account.area = {};
    if (account.state == Account::State::unmeasured) {
      account.wanted = volume;
      account.state = account.is_open != 0 ? Account::State::settled : Account::State::off;
      return;
    }
    const double error = std::fabs(volume - account.wanted), size = std::fabs(account.wanted);
    account.offset = area > 0 ? static_cast<float>((account.wanted - volume) / area) : 0;
    account.state = error < kGoodError * size    ? Account::State::settled
                    : error < kWorstError * size ? Account::State::off
                                                 : Account::State::far_off;
    if (account.state != Account::State::settled) atomic_store(unsettled, 1);
  }
};

struct Offset : Accounts {
  Vertex* vertices;
  const uint32_t* normals;
  const Term* terms;
  Box box;

  INKVIS_HD void operator()(uint64_t vertex) const {
    const Account& account = of(vertex);
    if (account.state == Account::State::settled || terms[vertex].area == 0) return;
    const Float3 way = normalized(unpack_normal(normals[vertex])) * account.offset;
    vertices[vertex].position = moved_within(box, vertices[vertex].position, way);
  }
};

struct Deliver : Accounts {
  const Vertex* moved;
  const uint32_t* normals;
  Vertex* vertices;

  INKVIS_HD void operator()(uint64_t vertex) const {
    if (of(vertex).state != Account::State::far_off) vertices[vertex] = {moved[vertex].position, normals[vertex]};
  }
};

}  // namespace

void restore_volumes(Device& device, const MeshSpan& mesh, Vertex* moved, RingsView rings, const Geometry& geometry,
                     Box box) {
  const ResidentMeshSpace space(device, geometry);
  const uint64_t count = mesh.size.vertices;
  PieceLabels labels(device);
  const uint32_t pieces = labels.find(mesh);
  const Buffer ledger(pieces * sizeof(Account), device.memory());
  const Buffer term_buffer(count * sizeof(Term), device.memory());
  const Buffer normal_buffer(count * sizeof(uint32_t), device.memory());
  auto* terms = term_buffer.as<Term>();
  auto* normals = normal_buffer.as<uint32_t>();
  auto* unsettled = device.temporary().reserve_for<uint32_t>(1);
  const Accounts accounts{labels.view(), ledger.as<Account>()};
  const auto balance = [&](const Vertex* vertices, bool skips_settled) {
    device.fill(unsettled, 0, sizeof *unsettled);
    for_each(device, "restore: measure", count,
             MeasureVertex{accounts, vertices, rings, box, space.view(), terms, normals, skips_settled});
    for_each(device, "restore: sum", divide_up(count, SumTerms::kRun), SumTerms{accounts, terms, count});
    for_each(device, "restore: balance", pieces, Balance{accounts, unsettled});
  };

  device.fill(ledger.data(), 0, ledger.size());
  for_each(device, "restore: open", count, OpenAccount{accounts, mesh.vertices, rings, space.view()});
  balance(mesh.vertices, false);
  balance(moved, false);
  for (int step = 0; step < kMostRestorings && device.download(unsettled, 1)[0] != 0; ++step) {
    for_each(device, "restore: offset", count, Offset{accounts, moved, normals, terms, box});
    balance(moved, true);
  }
  for_each(device, "restore: deliver", count, Deliver{accounts, moved, normals, mesh.vertices});
  device.wait();
}

}  // namespace inkvis
