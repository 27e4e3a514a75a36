// From the command line to an Invocation. Scene options come from the table of settings.
#include <tbb/global_control.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <map>

#include <algorithm>
#include "cli/idle_options.hpp"
#include "cli/reference.hpp"
#include "cli/remedies.hpp"
#include "cli/scene_words.hpp"
#include "cli/teamwork.hpp"
#include "cli/terminal.hpp"
#include "scene/camera.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"

namespace inkvis {
namespace {

using Group = Setting::Group;

/// For the rest of the process: of every CPU back end, the readers, and the work on meshes.
void limit_threads(int threads) {
  // It is never destroyed, since TBB starts the threads that it held back as soon as the limit is lifted.
  [[maybe_unused]] static const auto* const kLimit =
      new tbb::global_control(tbb::global_control::max_allowed_parallelism, threads);
}

class Parser {
 public:
  explicit Parser(Team* team) {
    invocation_.team = team;
    app_.set_version_flag("--version", "inkvis " INKVIS_VERSION);
    app_.require_subcommand(0, 1);
    app_.get_formatter()->column_width(38);
    app_.footer(
        "FILE is a volume, a folder of slices, a Zarr store or its URL, a scene (.json), or "
        "builtin:NAME[:SIZE[:PERIODS]]\n"
        "with one of vortex, gyroid, sphere, marschner-lobb and noise. `inkvis SUBCOMMAND --help` lists more options.");
    add_scene(app_, Group::picture)->description("What to show; without it, a start screen");
    add_size(app_, "Size of the window");

    CLI::App& info = command("info", "Print a volume's size, type, range, arrays, time steps and geometry", run_info);
    add_scene(info, Group::data)->required();

    CLI::App& extract = command("extract", "Extract, clean, measure and write a surface", run_extract);
    add_scene(extract, Group::surface)->required();
    text(extract, "-o,--output", "MESH",
         "Write a .ply, .stl, .obj, .vtp or .glb file; with {label} or {name} in it, one for each label",
         invocation_.output);
    text(extract, "--table", "FILE", "Write a table of the pieces or labels, as .csv or .json", invocation_.table);

    CLI::App& render = command("render", "Draw a picture or a movie; needs no display", run_render);
    add_scene(render, Group::picture)->required();
    add_render(render);

    CLI::App& serve = command("serve", "Show the window in a browser; needs no display", run_serve);
    add_scene(serve, Group::picture)->description("What to show; without it, a start screen");
    counted(serve, "--port", invocation_.port, 0, 65535, "The port on 127.0.0.1; 0, the default, picks a free one");
    text(serve, "--save-scene", "FILE.json", "Where to keep the scene at the end", invocation_.save_scene);

    CLI::App& compare = command("compare", "Race the compaction strategies", run_compare);
    add_compare(compare);

    CLI::App& devices = command("devices", "List GPUs and the OpenGL renderer, and test interop", run_devices);
    add_machine(devices);
    command("reference", "Print every flag and scene key, as Markdown",
            [this](const Invocation& /*invocation*/) { print(reference_page(other_flags())); });
    for (CLI::App* app : {&info, &extract, &compare, &devices}) app->add_flag("--json", invocation_.json, "Print JSON");
    compare.get_option("--csv")->excludes("--json");
    for (CLI::App* app : {&extract, &render})
      text(*app, "--save-scene", "FILE.json", "Also save the scene", invocation_.save_scene);
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0)
        return invocation_.team == nullptr || invocation_.team->is_first() ? app_.exit(error) : 0;
      throw UsageError(error.what());
    }
    const CLI::App* chosen = app_.get_subcommands().empty() ? &app_ : app_.get_subcommands()[0];
    // Options mean to `serve` what they do to the window.
    const std::string subcommand = chosen == &app_ || chosen->get_name() == "serve" ? "" : chosen->get_name();
    layers_[0].file = file_;
    invocation_.has_file = !file_.empty();
    build_scene(invocation_, layers_, view_, subcommand);
    if (movie_kind_) invocation_.movie.emplace(movie_).kind = *movie_kind_;
    if (const std::string& volume = invocation_.scene.first().input.file;
        !subcommand.empty() && is_scene_file(file_) && invocation_.scene.first().visible && is_path(volume) &&
        !std::filesystem::exists(volume)) {
      throw Error(file_ + ": its volume is no longer at " + volume +
                  "; correct \"file\" in the scene, or open the scene in the window to find it");
    }
    for (const CLI::Option* option : chosen->parse_order()) invocation_.given.insert(option->get_single_name());
    for (const std::string& name : repeated_)
      note("only the last --" + name + " counts; to give several positions, put slashes between them");
    note_all(idle_options(invocation_, subcommand));
    if (invocation_.team != nullptr && !join_team(invocation_, subcommand)) return 0;
    if (invocation_.machine.threads > 0) limit_threads(invocation_.machine.threads);
    chosen == &app_ ? run_view(invocation_) : runners_.at(chosen)(invocation_);
    return 0;
  }

  bool has_memory_limit() const { return invocation_.machine.memory_limit != kNoLimit; }

 private:
  using Runner = std::function<void(const Invocation&)>;

  CLI::App& command(const char* name, const char* help, Runner runner) {
    CLI::App* app = app_.add_subcommand(name, help);
    runners_[app] = std::move(runner);
    return *app;
  }

  static CLI::Option* text(CLI::App& app, const char* flag, const char* placeholder, const char* help,
                           std::string& value) {
    return app.add_option(flag, value, help)->type_name(placeholder);
  }

  template <class T>
  static CLI::Option* counted(CLI::App& app, const char* flag, T& value, uint64_t least, uint64_t most,
                              const std::string& help) {
    return app.add_option(flag, value, help + ". From " + grouped(least) + " to " + grouped(most))
        ->type_name("N")
        ->check(CLI::Range(least, most).description(""));
  }

  std::vector<OtherFlag> other_flags() const {
    std::vector<const CLI::App*> apps = app_.get_subcommands([](const CLI::App* /*app*/) { return true; });
    apps.insert(apps.begin(), &app_);
    std::vector<OtherFlag> flags;
    for (const CLI::App* app : apps) {
      for (const CLI::Option* option : app->get_options()) {
        const std::string name = option->get_single_name();
        if (option->get_positional() || option->get_group().empty() || name == "help" || find_setting(name) != nullptr)
          continue;
        flags.push_back({"--" + name + (option->get_expected_min() > 0 ? " " + option->get_type_name() : ""),
                         option->get_description(), app == &app_ ? "" : app->get_name()});
      }
    }
    return flags;
  }

  /// `take` may throw UsageError.
  static CLI::Option* parsed(CLI::App& app, const std::string& flag, const std::string& placeholder,
                             const std::string& help, const std::function<void(const std::string&)>& take) {
    const auto guarded = [flag, take](const std::string& value) {
      try {
        take(value);
      } catch (const UsageError& error) {
        throw UsageError(flag + ": " + error.what());
      }
    };
    return app.add_option_function<std::string>(flag, guarded, help)->type_name(placeholder);
  }

  static CLI::Option* choice(CLI::App& app, const char* flag, const char* help, const std::vector<std::string>& names,
                             const std::function<void(size_t)>& take) {
    return parsed(app, flag, join(names, "|"), help,
                  [names, take](const std::string& value) { take(choose(names, value)); });
  }

  void add_size(CLI::App& app, const char* help) {
    parsed(app, "--size", "WxH", help, [this](const std::string& value) {
      const auto sides = split(value, 'x');
      FigureOptions& figure = invocation_.figure;
      figure.width = sides.size() == 2 ? parse<int>(sides[0]) : 0;
      figure.height = sides.size() == 2 ? parse<int>(sides[1]) : 0;
      if (std::min(figure.width, figure.height) < 1 || std::max(figure.width, figure.height) > kMaxFigureSide) {
        throw UsageError("give a size such as 1920x1080, with sides from 1 to " + to_text(kMaxFigureSide));
      }
      invocation_.size_given = true;
    });
  }

  void add_render(CLI::App& app) {
    text(app, "-o,--output", "PICTURE.png",
         "The picture; for a movie, numbered PNGs or a .mp4, .mkv, .webm, .mov or .gif", invocation_.output)
        ->required();
    add_size(app, "Size of the picture; 1280x960 by default");
    counted(app, "--supersample", invocation_.figure.supersample, 1, 8, "Draw this many times as large, and average");
    counted(app, "--samples", invocation_.figure.samples, 1, 65536, "Rays per pixel in the traced modes");
    text(app, "--profile", "FILE.csv", "Write the values along the last length of --measure", invocation_.table);
    CLI::Option* movie =
        choice(app, "--movie", "Play the time steps, orbit, sweep the level, or fly through the saved views",
               {"time", "turntable", "level", "views"},
               [this](size_t i) { movie_kind_ = static_cast<MovieOptions::Kind>(i); });
    counted(app, "--frames", movie_.frames, 1, 1000000, "Frames of the movie")->needs(movie);
    counted(app, "--fps", movie_.per_second, 1, 240, "Frames per second of a video")->needs(movie);
    parsed(app, "--levels", "LOW:HIGH", "Where a level sweep starts and ends", [this](const std::string& value) {
      movie_.levels = parse<Range>(value);
    })->needs(movie);
  }

  void add_compare(CLI::App& app) {
    const CLI::Option* file = add_scene(app, Group::picture);
    add_size(app, "Size of the picture that rays are traced for");
    app.add_flag("--csv", invocation_.csv, "Print CSV");
    app.add_flag("--sweep", invocation_.sweep, "Also race at 16 levels through the values, or 16 shares of an array");
    counted(app, "--repeats", invocation_.repeats, 1, 10000, "Timed runs of each strategy");
    choice(app, "--workload", "What to compact; an array needs no FILE", {"cells", "rays", "array"},
           [this](size_t i) { invocation_.workload = static_cast<Workload>(i); });
    ArrayRecipe& array = invocation_.array;
    for (CLI::Option* option :
         {counted(app, "--elements", array.size, 1, kMaxArrayElements,
                  "Length of the array; 2^26 on a GPU and 2^24 on the CPU by default"),
          choice(app, "--width", "Bytes in an element; 4 by default", {"1", "2", "4", "8", "16"},
                 [&array](size_t i) { array.width = kElementWidths[i]; }),
          parsed(app, "--share", "SHARE", "Share of the elements that is kept, from 0 to 1; 0.5 by default",
                 [&array](const std::string& value) {
                   array.share = parse<double>(value);
                   if (array.share < 0 || array.share > 1) throw UsageError("give a share from 0 to 1, such as 0.1");
                 }),
          counted(app, "--cluster", array.cluster, 1, kMaxArrayElements,
                  "Neighbours that are kept or dropped together; 1 by default")}) {
      option->group("Array");
    }
    app.callback([this, file] {
      const bool of_array = invocation_.workload == Workload::array;
      if (!of_array && file->empty()) throw CLI::RequiredError("FILE");
      if (of_array && !file->empty()) throw UsageError("--workload array makes its own input; leave out " + file_);
    });
  }

  void add_machine(CLI::App& app) {
    MachineOptions& machine = invocation_.machine;
    const std::vector<std::string> backends{"auto", "cuda", "cpu"};
    for (CLI::Option* option :
         {choice(app, "--backend", "Where to compute", backends,
                 [&machine, backends](size_t i) { machine.backend = backends[i]; }),
          counted(app, "--device", machine.device, 0, 1023,
                  "Which GPU to compute on, as `inkvis devices` numbers them"),
          choice(app, "--raster", "What draws triangles: our own kernels, OpenGL, or the faster of the two",
                 {"auto", "compute", "gl"}, [&machine](size_t i) { machine.raster = static_cast<Raster>(i); }),
          app.add_flag("--host-copy", machine.host_copy, "Pass results to OpenGL through host memory, not interop"),
          counted(
              app, "--threads", machine.threads, 1, 4096,
              "The most threads to compute, read and write with. While streaming, the next slab is read beside those"),
          parsed(app, "--memory-limit", "SIZE", "Stream, or show an overview, rather than use more (2GiB, 500M)",
                 [&machine](const std::string& value) { machine.memory_limit = parse_bytes(value); })}) {
      option->group("Machine");
    }
  }

  /// Every setting is accepted everywhere, so one set of flags serves all subcommands; help lists those up to `shown`.
  CLI::Option* add_scene(CLI::App& app, Group shown) {
    const auto heading = [shown](Group group) {
      return group > shown ? "" : group == Group::data ? "Data" : group == Group::surface ? "Surface" : "Picture";
    };
    for (const Setting& setting : settings()) {
      const std::string name(setting.name);
      const std::string help(setting.help);
      CLI::Option* option = nullptr;
      if (setting.kind == Setting::Kind::flag) {
        option = app.add_flag_function(
            join({"--" + name, "!--no-" + name}, ","),
            [this, name](int64_t count) { layers_.back().settings[name] = to_text(count > 0); }, help);
      } else {
        const std::string placeholder =
            setting.choices.empty() ? std::string(setting.placeholder) : join(setting.choices, "|");
        option = parsed(app, "--" + name, placeholder, help,
                        [this, &setting](const std::string& value) { take(setting, value); });
      }
      option->group(heading(setting.group))->trigger_on_parse();
    }
    app.add_flag_function(
           "--pair", [this](int64_t count) { layers_.back().pair = count > 0; },
           "Add the opposite surface: -0.02 for 0.02, -2sigma for 2sigma, 1% for 99%. The level is 3sigma by default")
        ->group(heading(Group::surface))
        ->trigger_on_parse();
    parsed(app, "--layer", "FILE", "Add a dataset; the data, surface and look options after it are its own",
           [this](const std::string& file) {
             if (file.empty()) throw UsageError("give a file");
             layers_.push_back({file});
           })
        ->group(heading(Group::surface))
        ->trigger_on_parse();
    parsed(app, "--channels", "all|0,2", "Make a layer of each of these channels, and add their light",
           [this](const std::string& value) {
             if (value != "all") std::ranges::for_each(split(value, ','), parse<int>);
             layers_.back().channels = value;
           })
        ->group(heading(Group::surface))
        ->trigger_on_parse();
    std::vector<std::string> views;
    for (const NamedView& view : kNamedViews) views.emplace_back(view.name);
    parsed(app, "--view", join(views, "|") + "|NAME", "Look from this side, or from a saved view",
           [this](const std::string& name) { view_ = name; })
        ->group(heading(Group::picture));
    parsed(app, "--fit", "box|object", "Set the focus and the radius so that this fills the picture",
           [this](const std::string& word) { layers_[0].fit = word; })
        ->group(heading(Group::picture));
    add_machine(app);
    return app.add_option("FILE", file_, "A volume, a folder, a scene or builtin:NAME[:SIZE]")->type_name("");
  }

  /// Entries of a list join those before them, and any other value replaces the last.
  void take(const Setting& setting, const std::string& value) {
    const auto [entry, is_new] = layers_.back().settings.try_emplace(std::string(setting.name), value);
    if (is_new) return;
    const bool lists_labels =
        setting.lists_labels && !is_one_of(value, {"", "all"}) && !is_one_of(entry->second, {"", "all"});
    entry->second = setting.kind == Setting::Kind::list || lists_labels ? entry->second + "," + value : value;
    if (setting.name == "piece-at" || setting.name == "drop-at") repeated_.insert(entry->first);
  }

  CLI::App app_{"inkvis shows volumes, and extracts their isosurfaces on the GPU.", "inkvis"};
  std::map<const CLI::App*, Runner> runners_;
  Invocation invocation_;
  std::string file_;
  std::vector<LayerWords> layers_{{}};
  std::set<std::string> repeated_;
  std::string view_;
  MovieOptions movie_;
  std::optional<MovieOptions::Kind> movie_kind_;
};

}  // namespace

int run_command_line(int argc, char** argv, Team* team) {
  std::signal(SIGXFSZ, SIG_IGN);  // A size limit then fails the write, as a full disk does.
  keep_silent(team != nullptr && !team->is_first());
  Parser parser(team);
  int status = 0;
  std::string failure;
  try {
    status = parser.run(argc, argv);
  } catch (const UsageError& error) {
    failure = std::string(error.what()) + "\nRun with --help for the options.";
    status = 2;
  } catch (const std::exception& error) {
    failure = with_flags_to_try(error, parser.has_memory_limit());
    status = 1;
  }
  const Team::Outcome outcome = team != nullptr ? team->conclude(status) : Team::Outcome{status, true};
  keep_silent(!outcome.is_own);
  if (!failure.empty()) note(failure);
  return outcome.status;
}

}  // namespace inkvis
