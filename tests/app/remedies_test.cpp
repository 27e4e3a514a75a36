// How the window words the readers' advice. tests/system/test_advice.py has most of the command line's words.
#include "ui/remedies.hpp"

#include "app/with_files.hpp"
#include "cli/remedies.hpp"
#include "session/wording.hpp"

namespace inkvis::test {
namespace {

using Controls = Session::Controls;
using Kind = Advice::Kind;

std::string step_for(const Advice& advice, Controls controls) {
  return ui::with_controls_to_try(NeedsOptions("cause", {advice}), controls).substr(std::string("cause; ").size());
}

TEST(WindowAdvice, NamesAControlOfTheShownVolumeAndOtherwiseTheFlag) {
  const struct {
    Advice advice;
    const char *shown, *not_open;
  } cases[] = {
      {Advice::give(LoadOption::spacing, "in another unit"), "set Spacing under Data in another unit",
       "start inkvis with --spacing in another unit"},
      {{Kind::give, {LoadOption::component}, Advice::Range{0, 2}},
       "set Component under Data to a number from 0 to 2",
       "start inkvis with --component set to a number from 0 to 2"},
      {{Kind::give, {LoadOption::time}, Advice::Range{0, 4}},
       "set the time slider to a number from 0 to 4",
       "start inkvis with --time set to a number from 0 to 4"},
      {{.kind = Kind::give, .options = {LoadOption::array}, .choices = {{"--bin"}, {"{}"}}},
       "set Array under Data to one of '--bin', '{}'",
       "start inkvis with --array set to one of '--bin', '{}'"},
      {{.kind = Kind::give, .options = {LoadOption::series}, .choices = {{"3", "CT"}, {"7"}}},
       "set Series under Data to one of 3 (CT), 7",
       "start inkvis with --series set to one of 3 (CT), 7"},
      {{Kind::give_positive, {LoadOption::bin}}, "set Bin under Data above 0", "start inkvis with --bin above 0"},
      {{Kind::check, {LoadOption::spacing}}, "check Spacing under Data", "start inkvis with the right --spacing"},
      {{Kind::turn_on, {LoadOption::sequence}},
       "tick 'Numbered files as steps' under Data",
       "start inkvis with --sequence"},
      {{Kind::leave_out, {LoadOption::time}}, "move the time slider to step 0 first", "start inkvis without --time"},
      {{Kind::leave_out, {LoadOption::series}}, "start inkvis without --series", "start inkvis without --series"},
      {Advice::give(LoadOption::crop), "start inkvis with --crop", "start inkvis with --crop"}};
  for (const auto& [advice, shown, not_open] : cases) {
    EXPECT_EQ(step_for(advice, Controls::panels), shown);
    EXPECT_EQ(step_for(advice, Controls::none), not_open);
  }
}

TEST(WindowAdvice, NamesTheFieldsOfTheRawFormOnlyWhereItIsShown) {
  const Advice advice{.kind = Kind::check,
                      .options = {LoadOption::dims, LoadOption::offset, LoadOption::type},
                      .fitting = {"uint8", "int8"}};
  EXPECT_EQ(step_for(advice, Controls::raw_form), "check Size, Offset and Type below (uint8 or int8 would fit)");
  EXPECT_EQ(step_for(advice, Controls::panels),
            "start inkvis with the right --dims, --offset and --type (uint8 or int8 would fit)");
}

TEST(WindowAdvice, EndsANote) {
  EXPECT_EQ(ui::with_controls_to_try(Note("Plain.")), "Plain.");
  EXPECT_EQ(ui::with_controls_to_try(Note("Showing one.", Advice::offer(LoadOption::series, "picks another"))),
            "Showing one; Series under Data picks another.");
  EXPECT_EQ(ui::with_controls_to_try(Note("It is assumed.", Advice::offer(LoadOption::type, "sets it"))),
            "It is assumed; starting inkvis with --type sets it.");
  EXPECT_EQ(ui::with_controls_to_try(Note("It has a header.", {Kind::ignored, {LoadOption::big_endian}})),
            "--big-endian does not apply, since it has a header.");
}

TEST(WindowAdvice, FindsASettingForEveryLoadOption) {
  for (int i = 0; i <= static_cast<int>(LoadOption::bin); ++i)
    EXPECT_EQ(setting_of(static_cast<LoadOption>(i)).group, Setting::Group::data);
}

// The parser refuses such values first, so running the program does not show these.
TEST(CommandLineAdvice, AsksForPositiveValues) {
  const auto worded = [](LoadOption option) {
    return with_flags_to_try(NeedsOptions("no", {{Kind::give_positive, {option}}}), false);
  };
  EXPECT_EQ(worded(LoadOption::dims), "no; give --dims above 0");
  EXPECT_EQ(worded(LoadOption::spacing), "no; give --spacing numbers above 0");
  EXPECT_EQ(worded(LoadOption::bin), "no; give --bin 1 or more");
}

using WindowFailures = WithFiles;

TEST_P(WindowFailures, NameWhatTheUserCanReach) {
  Session session(device(), [] {}, ui::with_controls_to_try);
  const auto failure = [&] {
    finish(session);
    return std::exchange(session.failure, std::nullopt).value().message;
  };
  const std::string path = write_step(0, 10);
  session.open(path);
  finish(session);
  session.scene.first().input.load.array = "heat";
  session.update(false);
  EXPECT_EQ(failure(), path + ": it has no array 'heat'; set Array under Data to one of 'values'");

  // The panels still belong to the first volume.
  session.open(scene_of({path, {.time = 2}}));
  EXPECT_EQ(failure(), path +
                           ": it has only one time step; start inkvis without --time, or start inkvis with --sequence "
                           "for numbered files");

  const std::string raw = path_of("scan.raw");
  std::ofstream(raw) << "12345678";
  session.open(raw);
  EXPECT_EQ(failure(), raw +
                           ": its format is not one that inkvis knows; if it holds raw samples, set Size and Type "
                           "below, or name it like scan_256x256x128_uint16.raw");
}

INKVIS_ON_EACH_BACKEND(WindowFailures);

}  // namespace
}  // namespace inkvis::test
