"""Imports a GLB from Echoform at its own frame rate, with its markers on the timeline.

Install it in Edit > Preferences > Add-ons and use File > Import > Echoform take, or run:

    blender --python echoform_import.py -- take.glb
"""

import json
import math
import struct
import sys
from typing import Any

import bpy  # type: ignore[import-not-found]
from bpy_extras.io_utils import ImportHelper  # type: ignore[import-not-found]

bl_info = {"name": "Echoform take", "blender": (3, 4, 0), "category": "Import-Export", "location": "File > Import"}


def read_gltf(path: str) -> Any:
    """The JSON at the start of a GLB."""
    with open(path, "rb") as file:
        header = file.read(20)
        if len(header) < 20 or header[:4] != b"glTF":
            raise ValueError(f"{path} is not a GLB")
        return json.loads(file.read(struct.unpack_from("<I", header, 12)[0]))


def import_take(path: str) -> None:
    """The first animation's markers go on the timeline. Each action gets its own animation's as pose markers."""
    gltf = read_gltf(path)
    animations = [it for it in gltf.get("animations", []) if "fps" in it.get("extras", {})]
    if not animations:
        raise ValueError(f"{path} has no animation from Echoform")
    scene, fps = bpy.context.scene, animations[0]["extras"]["fps"]
    # Blender 3.4 places keys by the whole number alone, so a rate such as 29.97 stays on 30 frames a second.
    scene.render.fps, scene.render.fps_base = math.ceil(fps - 1e-6), 1.0
    rate = scene.render.fps
    old_actions = set(bpy.data.actions)
    bpy.ops.import_scene.gltf(filepath=path)

    def markers(animation: Any) -> list[tuple[str, int]]:
        return [(it["name"], round(it["time"] * rate)) for it in animation["extras"].get("markers", [])]

    for action in set(bpy.data.actions) - old_actions:
        # Blender names an action for its animation, and may add its object's name.
        named = [it for it in animations if action.name.startswith(it.get("name", ""))]
        for name, frame in markers(max(named, key=lambda it: len(it.get("name", "")))) if named else []:
            action.pose_markers.new(name).frame = frame
    for name, frame in markers(animations[0]):
        scene.timeline_markers.new(name, frame=frame)
    duration_s = max(gltf["accessors"][sampler["input"]]["max"][0] for sampler in animations[0]["samplers"])
    scene.frame_start, scene.frame_end = 0, round(duration_s * rate)
    scene.frame_set(0)


class ImportTake(bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Import a GLB from Echoform, with its frame rate and its markers"""

    bl_idname = "import_scene.echoform_take"
    bl_label = "Import Echoform take"
    bl_options = {"UNDO"}
    filename_ext = ".glb"

    def execute(self, _context: Any) -> set[str]:
        try:
            import_take(self.filepath)
        except (OSError, ValueError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


def add_to_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(ImportTake.bl_idname, text="Echoform take (.glb)")


def register() -> None:
    bpy.utils.register_class(ImportTake)
    bpy.types.TOPBAR_MT_file_import.append(add_to_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(add_to_menu)
    bpy.utils.unregister_class(ImportTake)


if __name__ == "__main__":
    register()
    for argument in sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []:
        import_take(argument)
