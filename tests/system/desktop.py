"""Stand-ins for the desktop round the window: a file manager that drops files, and a portal with a file dialog."""

import os
import subprocess
import threading
import time
from pathlib import Path

from jeepney import DBusAddress, HeaderFields, message_bus, new_method_return, new_signal
from jeepney.io.blocking import open_dbus_connection
from Xlib import X, display
from Xlib.protocol import event


def drop_files(window, *paths):
    """By version 5 of the XDND protocol."""
    server = display.Display(os.environ["DISPLAY"])
    source = server.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
    target = server.create_resource_object("window", int(window.id))
    atom = server.intern_atom

    def tell(name, *words):
        data = (32, [source.id, *words, 0, 0, 0, 0][:5])
        target.send_event(event.ClientMessage(window=target, client_type=atom(name), data=data))
        server.flush()

    source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
    tell("XdndEnter", 5 << 24, atom("text/uri-list"))
    tell("XdndPosition", 0, 600 << 16 | 300, X.CurrentTime, atom("XdndActionCopy"))
    tell("XdndDrop", 0, X.CurrentTime)
    while (asked := server.next_event()).type != X.SelectionRequest:
        pass
    uris = "".join(Path(path).absolute().as_uri() + "\r\n" for path in paths)
    asked.requestor.change_property(asked.property, asked.target, 8, uris.encode())
    fields = {name: getattr(asked, name) for name in ("time", "requestor", "selection", "target", "property")}
    asked.requestor.send_event(event.SelectionNotify(**fields))
    while (done := server.next_event()).type != X.ClientMessage or done.client_type != atom("XdndFinished"):
        pass
    server.close()
    time.sleep(0.2)


def clipboard(kind="UTF8_STRING"):
    command = ["xclip", "-selection", "clipboard", "-target", kind, "-out"]
    return subprocess.run(command, capture_output=True, timeout=30).stdout


class Bus:
    """A session bus of the test's own, which starts no service by itself."""

    def __init__(self):
        rules = "".join(f'<allow {what}="*"/>' for what in ("send_destination", "receive_sender", "own"))
        policy = f'<policy context="default">{rules}</policy>'
        Path("bus.conf").write_text(f"<busconfig><listen>unix:tmpdir=/tmp</listen>{policy}</busconfig>")
        command = ["dbus-daemon", "--config-file=bus.conf", "--print-address"]
        self.daemon = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self.daemon.stdout.readline().strip()
        self.calls = []

    def serve_portal(self, answers):
        """Each answer is a path, or None for a user who cancels."""
        connection = open_dbus_connection(self.address)
        connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.portal.Desktop"))

        def serve():
            for number, path in enumerate(answers):
                while "FileChooser" not in (call := connection.receive()).header.fields.get(HeaderFields.interface, ""):
                    pass
                options = {name: value for name, (_, value) in call.body[2].items()}
                self.calls.append((call.header.fields[HeaderFields.member], call.body[0], options))
                request = DBusAddress(f"/request/{number}", interface="org.freedesktop.portal.Request")
                connection.send(new_method_return(call, "o", (request.object_path,)))
                answer = (0, {"uris": ("as", [Path(path).absolute().as_uri()])}) if path else (1, {})
                connection.send(new_signal(request, "Response", "ua{sv}", answer))

        threading.Thread(target=serve, daemon=True).start()
