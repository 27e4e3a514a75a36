#include "scene/race_report.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "scene/spelling.hpp"

namespace inkvis {
namespace {

constexpr double kLowSpread = 0.1;
constexpr double kHighSpread = 0.9;

const char* outcome_of(const Lap& lap) {
  return lap.outcome == Lap::Outcome::verified ? "verified"
         : lap.outcome == Lap::Outcome::wrong  ? "WRONG RESULT"
                                               : "does not fit";
}

const char* workload_of(const RaceResults& results) { return results.workload == Workload::rays ? "rays" : "cells"; }

Json heat_json(const Heat& heat, const RaceResults& results) {
  Json json{{"level", heat.level}, {"active_share", heat.active_share}, {"strategies", Json::array()}};
  for (const Lap& lap : heat.laps) {
    Json entry{{"name", lap.strategy.name},
               {"verified", lap.outcome == Lap::Outcome::verified},
               {"fits", lap.outcome != Lap::Outcome::does_not_fit},
               {"active", lap.active},
               {"milliseconds", lap.timed() ? Json(lap.total()) : Json()},
               {"in_kernel", lap.strategy.in_kernel},
               {"order", name_of(lap.strategy.ordering)}};
    if (lap.timed()) {
      const StageTimes median = lap.median();
      entry["spread"] = {{"p10", lap.total(kLowSpread)}, {"p90", lap.total(kHighSpread)}, {"runs", lap.runs.size()}};
      entry["scratch_bytes"] = lap.scratch_bytes;
      entry["launches"] = lap.launches;
      entry["host_waits"] = lap.host_waits;
      if (results.workload == Workload::cells) {
        entry["stages"] = {{"classify", median.classify}, {"select", median.select}, {"emit", median.emit}};
        entry["share_of_copy_rate"] = share_of_copy_rate(lap, results);
      }
    }
    for (const auto& [name, live] : lap.passes) entry["passes"].push_back({{"name", name}, {"live_rays", live}});
    if (!lap.note.empty()) entry["note"] = lap.note;
    json["strategies"].push_back(entry);
  }
  return json;
}

std::string lap_row(const Lap& lap, const RaceResults& results) {
  std::string row = fmt::format("{:<14}{:<14}", lap.strategy.name, name_of(lap.strategy.ordering));
  if (!lap.timed()) return row + outcome_of(lap) + "\n";
  const StageTimes median = lap.median();
  const bool cells = results.workload == Workload::cells;
  if (cells) row += fmt::format("{:>9.3f}{:>9.3f}{:>9.3f}", median.classify, median.select, median.emit);
  row += fmt::format("{:>9.3f}{:>20}{:>12}", lap.total(),
                     fmt::format("{:.3f}-{:.3f}", lap.total(kLowSpread), lap.total(kHighSpread)),
                     describe_bytes(lap.scratch_bytes));
  if (results.device.ordinal >= 0) row += fmt::format("{:>10}{:>7}", lap.launches, lap.host_waits);
  return row + (cells ? fmt::format("{:>10.0f}%\n", 100 * share_of_copy_rate(lap, results)) : "\n");
}

std::string sweep_table(const RaceResults& results) {
  std::string text = fmt::format("\nTotal ms by level\n{:>12}{:>9}", "level", "active");
  for (const Lap& lap : results.sweep[0].laps) text += fmt::format("  {:>8}", lap.strategy.name);
  for (const Heat& heat : results.sweep) {
    text += fmt::format("\n{:>12.5g}{:>8.2f}%", heat.level, 100 * heat.active_share);
    for (const Lap& lap : heat.laps) {
      text += fmt::format("  {:>{}}", lap.timed() ? fmt::format("{:.3f}", lap.total()) : "-",
                          std::max<size_t>(8, lap.strategy.name.size()));
    }
  }
  return text + "\n";
}

}  // namespace

std::string_view name_of(Ordering ordering) {
  return ordering == Ordering::kept ? "kept" : ordering == Ordering::within_block ? "within block" : "none";
}

double share_of_copy_rate(const Lap& lap, const RaceResults& results) {
  return lap.total() > 0 ? static_cast<double>(lap.floor_bytes) / lap.total() / results.copy_rate : 0;
}

std::string race_json(const RaceResults& results) {
  const DeviceInfo& device = results.device;
  Json json{{"file", results.file},
            {"size", results.extent},
            {"type", name_of(results.type)},
            {"workload", workload_of(results)},
            {"backend", device.backend},
            {"device", device.name},
            {"driver", device.driver_version},
            {"cuda", device.cuda_version},
            {"cccl", device.cccl_version},
            {"copy_gb_per_s", results.copy_rate / 1e6},
            {"need_cuda", results.need_cuda}};
  json.update(heat_json(results.heat, results));
  for (const Heat& heat : results.sweep) json["sweep"].push_back(heat_json(heat, results));
  return json_text(json);
}

std::string race_csv(const RaceResults& results) {
  const DeviceInfo& device = results.device;
  const std::string machine = fmt::format("{},{},{},{},{},{},{:.1f},{}", workload_of(results), device.backend,
                                          csv_field(device.name), csv_field(device.driver_version), device.cuda_version,
                                          device.cccl_version, results.copy_rate / 1e6, csv_field(results.file));
  std::string csv =
      "strategy,level,outcome,active,active_share,milliseconds,p10,p90,classify,select,emit,scratch_bytes,launches,"
      "host_waits,"
      "workload,backend,device,driver,cuda,cccl,copy_gb_per_s,file\n";
  const auto add = [&](const Heat& heat) {
    for (const Lap& lap : heat.laps) {
      const StageTimes median = lap.median();
      const std::string totals =
          fmt::format("{:.5g},{:.5g},{:.5g}", lap.total(), lap.total(kLowSpread), lap.total(kHighSpread));
      const std::string stages = fmt::format("{:.5g},{:.5g},{:.5g}", median.classify, median.select, median.emit);
      csv += fmt::format("{},{},{},{},{:.6g},{},{},{},{},{},{}\n", lap.strategy.name, heat.level, outcome_of(lap),
                         lap.active, heat.active_share, lap.timed() ? totals : ",,",
                         lap.timed() && results.workload == Workload::cells ? stages : ",,", lap.scratch_bytes,
                         lap.launches, lap.host_waits, machine);
    }
  };
  add(results.heat);
  for (const Heat& heat : results.sweep) add(heat);
  return csv;
}

std::string race_table(const RaceResults& results) {
  const DeviceInfo& device = results.device;
  const bool cells = results.workload == Workload::cells;
  const bool gpu = device.ordinal >= 0;
  std::string text = gpu ? fmt::format("GPU: {}; driver {}; CUDA {}; CCCL {}", device.name, device.driver_version,
                                       device.cuda_version, device.cccl_version)
                         : "CPU: " + device.name;
  text += fmt::format("; copies {:.0f} GB/s\n{}: {} {}, level {:.6g}; {} {} ({:.2f}%)\n\n", results.copy_rate / 1e6,
                      results.file, spell(results.extent), name_of(results.type), results.heat.level,
                      grouped(results.heat.laps.back().active), cells ? "active cells" : "rays that hit",
                      100 * results.heat.active_share);
  text += fmt::format("{:<14}{:<14}", "strategy", "order");
  if (cells) text += fmt::format("{:>9}{:>9}{:>9}", "classify", "select", "emit");
  text += fmt::format("{:>9}{:>20}{:>12}", "total ms", "10%-90%", "scratch");
  if (gpu) text += fmt::format("{:>10}{:>7}", "launches", "waits");
  text += cells ? "  copy rate\n" : "\n";
  for (const Lap& lap : results.heat.laps) text += lap_row(lap, results);
  text += "\nTimes are medians, shown only for results that were verified.\n";
  if (!results.need_cuda.empty())
    text += "These are CPU counterparts. " + join(results.need_cuda, ", ") + " need CUDA.\n";
  if (!results.heat.laps.back().passes.empty()) text += "\nLive rays after each pass\n";
  for (const auto& [name, live] : results.heat.laps.back().passes)
    text += fmt::format("{:<12}{:>12}\n", name, grouped(live));
  return results.sweep.empty() ? text : text + sweep_table(results);
}

}  // namespace inkvis
