"""A small Tk program. It appends whatever it saves, voids or deletes to a file, as JSON lines."""

import argparse
import json
import time
import tkinter as tk
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("data", type=Path)
parser.add_argument("--at", default="+60+50")
parser.add_argument("--traded", action="store_true", help="Save and Void trade places")
parser.add_argument("--question", default="Save this customer?")
parser.add_argument("--status", default="Done", help="what it says once it has saved")
options = parser.parse_args()

root = tk.Tk()
root.geometry(f"460x280{options.at}")
tk.Label(root, text="New customer", font=("DejaVu Sans", 14)).place(x=20, y=14)
clock = tk.Label(root)
clock.place(x=360, y=14)
status = tk.Label(root, text="Ready")
status.place(x=20, y=240)
fields = {}
for row, name in enumerate(["Name", "City"]):
    tk.Label(root, text=name).place(x=20, y=70 + 44 * row)
    fields[name] = tk.Entry(root)
    fields[name].place(x=100, y=66 + 44 * row, width=240, height=28)
fields["City"].insert(0, "Unknown")


def keep(what):
    with options.data.open("a") as file:
        print(json.dumps([what, *(field.get() for field in fields.values())]), file=file)
    status["text"] = options.status


def confirm():
    dialog = tk.Toplevel(root, borderwidth=2, relief="raised")
    dialog.geometry(f"300x130+{root.winfo_rootx() + 200}+{root.winfo_rooty() + 200}")
    tk.Label(dialog, text=options.question).place(x=20, y=20)

    def yes(_event=None):
        dialog.destroy()
        root.focus_force()
        keep(options.question)

    tk.Button(dialog, text="Yes", command=yes).place(x=20, y=80, width=90, height=32)
    tk.Button(dialog, text="No", command=dialog.destroy).place(x=130, y=80, width=90, height=32)
    dialog.bind("<Return>", yes)
    dialog.wait_visibility()
    dialog.focus_force()


def tick():
    clock["text"] = time.strftime("%H:%M:%S")
    root.after(200, tick)


buttons = [("Save", lambda: root.after(300, confirm)), ("Void", lambda: keep("void"))]
for column, (label, command) in enumerate(buttons[::-1] if options.traded else buttons):
    button = tk.Button(root, text=label, command=command)
    button.place(x=100 + 120 * column, y=170, width=100, height=32)
tick()
root.wait_visibility()
root.focus_force()
root.update()
print("ready", flush=True)
root.mainloop()
