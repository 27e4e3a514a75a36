#include "desktop/portal.hpp"

#if INKVIS_WITH_PORTAL
#include <gio/gio.h>

#include <cstdlib>
#include <map>
#include <thread>

#include "base/text.hpp"

namespace inkvis {
namespace {

/// Globs heed letter case, and files' endings come in either.
std::string glob_for(const std::string& extension) {
  std::string glob = "*";
  for (const char c : extension)
    glob += g_ascii_isalpha(c) ? std::string{'[', c, g_ascii_toupper(c), ']'} : std::string(1, c);
  return glob;
}

GVariant* options_of(const ui::FileQuestion& request) {
  GVariantDict options;
  g_variant_dict_init(&options, nullptr);
  g_variant_dict_insert(&options, "current_folder", "^ay", request.folder.c_str());
  if (!request.suggested_name.empty())
    g_variant_dict_insert(&options, "current_name", "s", printable(request.suggested_name).c_str());
  if (request.wants_folder) {
    g_variant_dict_insert(&options, "directory", "b", TRUE);
    return g_variant_dict_end(&options);
  }
  GVariantBuilder globs;
  g_variant_builder_init(&globs, G_VARIANT_TYPE("a(us)"));
  for (const std::string& extension : request.extensions)
    g_variant_builder_add(&globs, "(us)", 0U, glob_for(extension).c_str());
  const std::string kinds = request.suggested_name.empty() ? "Volumes and scenes" : join(request.extensions, ", ");
  g_variant_dict_insert_value(&options, "filters",
                              g_variant_new_parsed("[(%s, %@a(us)), ('All files', [(uint32 0, '*')])]", kinds.c_str(),
                                                   g_variant_builder_end(&globs)));
  return g_variant_dict_end(&options);
}

/// By the paths of the requests.
using Answers = std::map<std::string, std::optional<std::string>>;

void take_answer(GDBusConnection* /*bus*/, const char* /*sender*/, const char* request, const char* /*interface*/,
                 const char* /*signal*/, GVariant* arguments, void* answers) {
  constexpr guint32 kChosen = 0, kCancelled = 1;
  std::optional<std::string>& answer = (*static_cast<Answers*>(answers))[request];
  if (g_variant_is_of_type(arguments, G_VARIANT_TYPE("(ua{sv})")) == FALSE) return;
  guint32 outcome = 0;
  g_autoptr(GVariant) results = nullptr;
  g_variant_get(arguments, "(u@a{sv})", &outcome, &results);
  g_auto(GStrv) uris = nullptr;
  g_variant_lookup(results, "uris", "^as", &uris);
  g_autofree char* path = outcome == kChosen && uris != nullptr && uris[0] != nullptr
                              ? g_filename_from_uri(uris[0], nullptr, nullptr)
                              : nullptr;
  // GTK's dialog reports Escape as a failure, with an empty list. One that could not open reports none.
  if (path != nullptr || outcome == kCancelled || (outcome != kChosen && uris != nullptr))
    answer = path != nullptr ? path : "";
}

}  // namespace

bool may_have_portal() {
  return std::getenv("DBUS_SESSION_BUS_ADDRESS") != nullptr && std::getenv("SSH_CONNECTION") == nullptr;
}

std::optional<std::string> ask_portal(const ui::FileQuestion& request, const std::string& parent, Progress& progress) {
  constexpr const char* kPortal = "org.freedesktop.portal.Desktop";
  constexpr int kStartMilliseconds = 5000, kPollMilliseconds = 100;
  g_autoptr(GMainContext) context = g_main_context_new();
  g_autoptr(GMainContextPusher) pusher = g_main_context_pusher_new(context);
  g_autoptr(GCancellable) cancelled = g_cancellable_new();
  const std::jthread watcher([&](const std::stop_token& done) {
    while (!done.stop_requested() && !progress.cancelled())
      std::this_thread::sleep_for(std::chrono::milliseconds(kPollMilliseconds / 4));
    g_cancellable_cancel(cancelled);
  });
  // The connection is our own, so that closing it also closes a dialog that is no longer wanted.
  const auto flags = static_cast<GDBusConnectionFlags>(G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                       G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION);
  g_autoptr(GDBusConnection) bus = g_dbus_connection_new_for_address_sync(std::getenv("DBUS_SESSION_BUS_ADDRESS"),
                                                                          flags, nullptr, cancelled, nullptr);
  if (bus == nullptr) return std::nullopt;
  Answers answers;
  const guint listener =
      g_dbus_connection_signal_subscribe(bus, kPortal, "org.freedesktop.portal.Request", "Response", nullptr, nullptr,
                                         G_DBUS_SIGNAL_FLAGS_NONE, take_answer, &answers, nullptr);
  g_autoptr(GVariant) reply = g_dbus_connection_call_sync(
      bus, kPortal, "/org/freedesktop/portal/desktop", "org.freedesktop.portal.FileChooser",
      request.suggested_name.empty() ? "OpenFile" : "SaveFile",
      g_variant_new("(ss@a{sv})", parent.c_str(), request.title.c_str(), options_of(request)), G_VARIANT_TYPE("(o)"),
      G_DBUS_CALL_FLAGS_NONE, kStartMilliseconds, cancelled, nullptr);
  const char* handle = "";
  if (reply != nullptr) g_variant_get(reply, "(&o)", &handle);
  g_autoptr(GSource) tick = g_timeout_source_new(kPollMilliseconds);
  g_source_set_callback(tick, [](void* /*nothing*/) -> gboolean { return G_SOURCE_CONTINUE; }, nullptr, nullptr);
  g_source_attach(tick, context);
  while (reply != nullptr && !answers.contains(handle) && !progress.cancelled() &&
         g_dbus_connection_is_closed(bus) == FALSE)
    g_main_context_iteration(context, TRUE);
  g_dbus_connection_signal_unsubscribe(bus, listener);
  g_dbus_connection_close_sync(bus, nullptr, nullptr);
  progress.report(1);
  return answers[handle];
}

}  // namespace inkvis
#else
bool inkvis::may_have_portal() { return false; }
std::optional<std::string> inkvis::ask_portal(const ui::FileQuestion& /*request*/, const std::string& /*parent*/,
                                              Progress& /*progress*/) {
  return std::nullopt;
}
#endif
