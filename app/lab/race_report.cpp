#include "lab/race_report.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "lab/standings.hpp"
#include "scene/value_text.hpp"

namespace inkvis {
namespace {

const char* outcome_of(const StrategyResult& entry) {
  return entry.outcome == StrategyResult::Outcome::verified ? "verified"
         : entry.outcome == StrategyResult::Outcome::wrong  ? "WRONG RESULT"
                                                            : "does not fit";
}

const char* workload_of(const RaceResults& results) {
  return results.workload == Workload::cells ? "cells" : results.workload == Workload::rays ? "rays" : "array";
}

Json level_json(const LevelResults& at_level, const RaceResults& results) {
  const Standings standings(at_level, Timed::whole);
  Json json{{results.workload == Workload::array ? "share" : "level", at_level.level},
            {"active_share", at_level.active_share},
            {"leader", standings.leader() != nullptr ? Json(standings.leader()->strategy.name) : Json()},
            {"verdict", standings.verdict()},
            {"strategies", Json::array()}};
  for (const StrategyResult& entry : at_level.entries) {
    Json row{{"name", entry.strategy.name},
             {"verified", entry.outcome == StrategyResult::Outcome::verified},
             {"fits", entry.outcome != StrategyResult::Outcome::does_not_fit},
             {"active", entry.active},
             {"milliseconds", entry.timed() ? Json(entry.total()) : Json()},
             {"in_kernel", entry.strategy.in_kernel},
             {"order", name_of(entry.strategy.ordering)}};
    if (!entry.strategy.textbook.empty()) row["tuned_form_of"] = entry.strategy.textbook;
    if (entry.timed()) {
      const StageTimes median = entry.median();
      row["within_spread_of_leader"] = standings.ties(entry);
      row["spread"] = {
          {"p10", entry.total(kLowSpread)}, {"p90", entry.total(kHighSpread)}, {"runs", entry.runs.size()}};
      row["scratch_bytes"] = entry.scratch_bytes;
      row["launches"] = entry.launches;
      row["host_waits"] = entry.host_waits;
      if (results.workload == Workload::cells) {
        row["stages"] = {{"classify", median.classify}, {"select", median.select}, {"emit", median.emit}};
      }
      if (results.workload != Workload::rays) row["share_of_copy_rate"] = share_of_copy_rate(entry, results);
    }
    for (const auto& [name, live] : entry.passes) row["passes"].push_back({{"name", name}, {"live_rays", live}});
    if (!entry.note.empty()) row["note"] = entry.note;
    json["strategies"].push_back(row);
  }
  return json;
}

std::string strategy_row(const StrategyResult& entry, const RaceResults& results, const Standings& standings) {
  std::string row = fmt::format("{:<14}{:<14}", entry.strategy.name, name_of(entry.strategy.ordering));
  if (!entry.timed()) return row + outcome_of(entry) + "\n";
  const StageTimes median = entry.median();
  const bool cells = results.workload == Workload::cells;
  if (cells) row += fmt::format("{:>9.3f}{:>9.3f}{:>9.3f}", median.classify, median.select, median.emit);
  row += fmt::format("{:>9.3f}{:<2}{:>18}{:>12}", entry.total(),
                     &entry == standings.leader() ? " *"
                     : standings.ties(entry)      ? " ~"
                                                  : "",
                     fmt::format("{:.3f}-{:.3f}", entry.total(kLowSpread), entry.total(kHighSpread)),
                     describe_bytes(entry.scratch_bytes));
  if (results.device.ordinal >= 0) row += fmt::format("{:>10}{:>7}", entry.launches, entry.host_waits);
  return row + (entry.floor_bytes != 0 ? fmt::format("{:>10.0f}%\n", 100 * share_of_copy_rate(entry, results)) : "\n");
}

std::string sweep_table(const RaceResults& results) {
  const char* across = results.workload == Workload::array ? "share" : "level";
  std::string text = fmt::format("\nTotal ms by {0}\n{0:>12}{1:>9}", across, "active");
  for (const StrategyResult* entry : results.sweep[0].listed()) text += fmt::format("  {:>8}", entry->strategy.name);
  for (const LevelResults& at_level : results.sweep) {
    text += fmt::format("\n{:>12.5g}{:>8.2f}%", at_level.level, 100 * at_level.active_share);
    for (const StrategyResult* entry : at_level.listed()) {
      text += fmt::format("  {:>{}}", entry->timed() ? fmt::format("{:.3f}", entry->total()) : "-",
                          std::max<size_t>(8, entry->strategy.name.size()));
    }
  }
  return text + "\n";
}

std::string subject_line(const RaceResults& results) {
  const LevelResults& at_level = results.at_level;
  const std::string active = grouped(at_level.reference().active);
  if (results.workload == Workload::array) {
    return fmt::format("{} elements of {} B, in clusters of {}; {} kept ({:.2f}%)", grouped(results.array.size),
                       results.array.width, grouped(results.array.cluster), active, 100 * at_level.active_share);
  }
  return fmt::format("{}: {} {}, level {:.6g}; {} {} ({:.2f}%)", results.file, to_text(results.extent),
                     name_of(results.type), at_level.level, active,
                     results.workload == Workload::cells ? "active cells" : "rays that hit",
                     100 * at_level.active_share);
}

Json subject_json(const RaceResults& results) {
  if (results.workload != Workload::array) {
    return {{"file", results.file}, {"size", results.extent}, {"type", name_of(results.type)}};
  }
  return {{"elements", results.array.size}, {"width", results.array.width}, {"cluster", results.array.cluster}};
}

}  // namespace

std::string cache_note(const DeviceInfo& device) {
  return fmt::format("The input fits in the {} {} cache, so runs are warm.", describe_bytes(device.cache_bytes),
                     device.ordinal >= 0 ? "L2" : "L3");
}

std::string_view name_of(Ordering ordering) {
  return ordering == Ordering::kept ? "kept" : ordering == Ordering::within_block ? "within block" : "none";
}

double share_of_copy_rate(const StrategyResult& entry, const RaceResults& results) {
  return entry.total() > 0 ? static_cast<double>(entry.floor_bytes) / entry.total() / results.copy_rate : 0;
}

std::string race_json(const RaceResults& results) {
  const DeviceInfo& device = results.device;
  Json json = subject_json(results);
  json.update(Json{{"workload", workload_of(results)},
                   {"backend", device.backend},
                   {"device", device.name},
                   {"driver", device.driver_version},
                   {"cuda", device.cuda_version},
                   {"cccl", device.cccl_version},
                   {"copy_gb_per_s", results.copy_rate / 1e6},
                   {"in_cache", results.in_cache},
                   {"need_cuda", results.need_cuda}});
  json.update(level_json(results.at_level, results));
  for (const LevelResults& at_level : results.sweep) json["sweep"].push_back(level_json(at_level, results));
  return json_text(json);
}

std::string race_csv(const RaceResults& results) {
  const DeviceInfo& device = results.device;
  const std::string machine = fmt::format("{},{},{},{},{},{},{:.1f},{}", workload_of(results), device.backend,
                                          csv_field(device.name), csv_field(device.driver_version), device.cuda_version,
                                          device.cccl_version, results.copy_rate / 1e6, csv_field(results.file));
  const ArrayRecipe& array = results.array;
  const std::string input = fmt::format(
      "{},{}", results.in_cache,
      results.workload == Workload::array ? fmt::format("{},{},{}", array.size, array.width, array.cluster) : ",,");
  std::string csv =
      "strategy,level,outcome,active,active_share,milliseconds,p10,p90,classify,select,emit,scratch_bytes,launches,"
      "host_waits,"
      "workload,backend,device,driver,cuda,cccl,copy_gb_per_s,file,in_cache,elements,width,cluster\n";
  const auto add = [&](const LevelResults& at_level) {
    for (const StrategyResult& entry : at_level.entries) {
      const StageTimes median = entry.median();
      const std::string totals =
          fmt::format("{:.5g},{:.5g},{:.5g}", entry.total(), entry.total(kLowSpread), entry.total(kHighSpread));
      const std::string stages = fmt::format("{:.5g},{:.5g},{:.5g}", median.classify, median.select, median.emit);
      csv += fmt::format("{},{},{},{},{:.6g},{},{},{},{},{},{},{}\n", entry.strategy.name, at_level.level,
                         outcome_of(entry), entry.active, at_level.active_share, entry.timed() ? totals : ",,",
                         entry.timed() && results.workload == Workload::cells ? stages : ",,", entry.scratch_bytes,
                         entry.launches, entry.host_waits, machine, input);
    }
  };
  add(results.at_level);
  for (const LevelResults& at_level : results.sweep) add(at_level);
  return csv;
}

std::string race_table(const RaceResults& results) {
  const DeviceInfo& device = results.device;
  const bool cells = results.workload == Workload::cells;
  const bool gpu = device.ordinal >= 0;
  std::string text = gpu ? fmt::format("GPU: {}; driver {}; CUDA {}; CCCL {}", device.name, device.driver_version,
                                       device.cuda_version, device.cccl_version)
                         : "CPU: " + device.name;
  text += fmt::format("; copies {:.0f} GB/s\n{}\n\n", results.copy_rate / 1e6, subject_line(results));
  text += fmt::format("{:<14}{:<14}", "strategy", "order");
  if (cells) text += fmt::format("{:>9}{:>9}{:>9}", "classify", "select", "emit");
  text += fmt::format("{:>9}{:>20}{:>12}", "total ms", "10%-90%", "scratch");
  if (gpu) text += fmt::format("{:>10}{:>7}", "launches", "waits");
  text += results.workload != Workload::rays ? "  copy rate\n" : "\n";
  const Standings standings(results.at_level, Timed::whole);
  for (const StrategyResult* entry : results.at_level.listed()) text += strategy_row(*entry, results, standings);
  text +=
      "\n" + standings.verdict() + "\nTimes are medians of verified results. * leads; ~ is within the spread of it.\n";
  if (results.in_cache) text += cache_note(device) + "\n";
  if (!results.need_cuda.empty())
    text += "These are CPU counterparts. " + join(results.need_cuda, ", ") + " need CUDA.\n";
  if (!results.at_level.reference().passes.empty()) text += "\nLive rays after each pass\n";
  for (const auto& [name, live] : results.at_level.reference().passes)
    text += fmt::format("{:<12}{:>12}\n", name, grouped(live));
  return results.sweep.empty() ? text : text + sweep_table(results);
}

}  // namespace inkvis
