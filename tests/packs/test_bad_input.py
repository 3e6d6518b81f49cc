import json
import struct
import unicodedata
import zipfile
import zlib

import pytest
from PIL import Image

from deskling.packs.load import PackError, load, verify
from tests.packs import made


def refusal(path):
    with pytest.raises(PackError) as caught:
        load(path)
    return str(caught.value)


@pytest.mark.parametrize(
    "name", ["../out.webp", "..\\out.webp", "/out.webp", "C:\\out.webp", "a/../../out.webp"]
)
def test_a_path_out_of_the_folder_is_refused(tmp_path, name):
    assert "leads out" in refusal(made.codex(tmp_path / "p", spritesheetPath=name))
    assert "leads out" in refusal(
        made.zipped(made.own(tmp_path / "q"), tmp_path / "q.zip", extra={name: "x"})
    )


def test_a_link_may_stay_inside_but_not_lead_out(tmp_path):
    folder = made.own(tmp_path / "p")
    (folder / "done.webp").symlink_to("idle.webp")
    assert load(folder).stand_ins()["done"] == "done"
    (folder / "error.webp").symlink_to(made.own(tmp_path / "other") / "idle.webp")
    assert "error.webp: It is a link that leads out" in refusal(folder)


def test_a_link_in_a_zip_is_refused(tmp_path):
    link = zipfile.ZipInfo("done.webp")
    link.external_attr = 0o120777 << 16
    archive = made.zipped(made.own(tmp_path / "p"), tmp_path / "p.zip", extra={link: "../x"})
    assert "done.webp: It is a link" in refusal(archive)


@pytest.mark.parametrize("size", [(9000, 10), (8000, 8000), (60000, 60000)])
def test_a_huge_picture_is_refused_by_its_header(tmp_path, size):
    path = made.own(tmp_path / "p") / "done.png"
    Image.new("RGBA", (1, 1)).save(path)
    png = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", *size) + png[24:29]
    path.write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    assert "done.png" in (said := refusal(path.parent)) and "8192 pixels a side" in said


def test_a_zip_is_refused_by_what_it_declares(tmp_path):
    folder = made.own(tmp_path / "p")
    crowd = made.zipped(folder, tmp_path / "crowd.zip", extra={str(n): "" for n in range(2001)})
    assert "more than 2000 files" in refusal(crowd)
    with zipfile.ZipFile(bomb := made.zipped(folder, tmp_path / "bomb.zip"), "a") as archive:
        archive.writestr("big", "x")
        archive.getinfo("big").file_size = 600 << 20
    assert "more than 512 MiB" in refusal(bomb)


def test_a_cut_picture_is_named_as_it_is_in_the_zip(tmp_path):
    folder = made.own(tmp_path / "p")
    made.blob("red").save(folder / "done.png")
    (folder / "done.png").write_bytes((folder / "done.png").read_bytes()[:200])
    with pytest.raises(PackError) as caught:
        verify(load(made.zipped(folder, tmp_path / "p.zip", "p/")))
    assert caught.value.file == tmp_path / "p.zip" / "p" / "done.png"


@pytest.mark.parametrize(
    ("make", "manifest", "cause"),
    [
        (made.codex, {"spriteVersionNumber": 3}, "must be 1 or 2"),
        (made.codex, {"frameWidth": 32, "animations": []}, "not a Codex pet"),
        (made.codex, {"animations": {"idle": {"frames": [72]}}}, "cell 72"),
        (made.codex, {"displayName": ["x"]}, "displayName"),
        (made.codex, {"spritesheetPath": "gone.webp"}, "gone.webp: The pack needs"),
        (made.codex, {"cell": (50, 104)}, "It is 400x936"),
        (made.hardware, {"mode": "text"}, "text pet"),
        (made.hardware, {"colors": {"bg": "black"}}, "six hex digits"),
        (made.hardware, {"states": {"idle": 3}}, "states.idle"),
        (made.dsh, {"images": {}}, "images.idle"),
        (made.dsh, {"voice": {"pitch": 9}}, "0.3 to 3"),
        (made.own, {"manifest": "version = 2"}, "newer Deskling"),
        (made.own, {"manifest": "name = Blob"}, "deskling.toml: It is not valid TOML"),
        (made.own, {"poses": ["walk"], "manifest": ""}, "named idle"),
        (made.own, {"poses": ["walk"]}, "not one pack"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, make, manifest, cause):
    assert cause in refusal(make(tmp_path / "p", **manifest))


def test_a_pack_with_a_blank_idle_is_refused(tmp_path):
    with pytest.raises(PackError, match="idle pose is blank"):
        verify(load(made.codex(tmp_path / "p", blank=[0])))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("make", [made.codex, made.hardware, made.dsh])
def test_a_manifest_from_windows_with_unknown_keys_loads(tmp_path, make, encoding):
    folder = make(tmp_path / "p", "咕咚 é", mystery={"a": 1}, description=None)
    (manifest,) = folder.glob("*.json")
    manifest.write_text(manifest.read_text("utf-8"), encoding, newline="\r\n")
    assert load(folder).title == "咕咚 é"


def test_a_zip_from_a_mac_loads(tmp_path):
    folder = made.codex(tmp_path / "p", spritesheetPath="./Zoë.webp")
    (folder / "spritesheet.webp").rename(folder / unicodedata.normalize("NFD", "zoë.webp"))
    litter = {"__MACOSX/咕咚/._pet.json": "x", ".DS_Store": "x"}
    archive = made.zipped(folder, tmp_path / "p.zip", "咕咚/", litter)
    content = archive.read_bytes()
    for header in (b"PK\3\4\x14\0", b"\x14\x03\x14\0"):  # without the flag for UTF-8
        assert header + b"\0\x08" in content
        content = content.replace(header + b"\0\x08", header + b"\0\0")
    archive.write_bytes(content)
    pack = load(archive)
    assert pack.folder.name == "咕咚" and made.shown(pack.still("working", 96)) == made.colour(7)


def test_a_title_cannot_steer_a_terminal(tmp_path):
    folder = made.codex(tmp_path / "p")
    (folder / "pet.json").write_text(json.dumps({"displayName": "a\x1b[2J\nb\ud83d"}))
    assert load(folder).title == "a[2J b"
