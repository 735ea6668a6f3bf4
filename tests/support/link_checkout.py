"""Make this environment run the checkout as `tess`, through a folder that holds a link of that name.

An editable install would do the same with an import hook, which mypy cannot follow and every command would pay for.
"""

import compileall
import sys
import sysconfig
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

if __name__ == "__main__":
    folder, packages = Path(sys.argv[1]), Path(sysconfig.get_path("purelib"))
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folder.mkdir(exist_ok=True)
    (folder / "tess").unlink(missing_ok=True)
    (folder / "tess").symlink_to(ROOT)
    (packages / "tess.pth").write_text(f"{folder}\n")
    (packages / "tess_shell.dist-info").mkdir(exist_ok=True)
    metadata = "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".format_map(settings["project"])
    (packages / "tess_shell.dist-info/METADATA").write_text(metadata)
    script = Path(sys.executable).with_name("tess")
    script.write_text(f"#!{sys.executable}\nfrom tess.shell.cli import program\n\nraise SystemExit(program())\n")
    script.chmod(0o755)
    for package in settings["tool"]["setuptools"]["package-dir"].values():
        compileall.compile_dir(folder / "tess" / package, quiet=1)
