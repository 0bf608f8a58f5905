"""Install a package from conda-forge into an empty folder, with no conda present.

Usage: install_conda_package.py SPEC FOLDER
"""

import asyncio
import shutil
import sys
from pathlib import Path

import rattler


async def install(spec: str, prefix: Path) -> None:
    downloads = prefix / "downloads"  # inside, so that a broken-off download goes with the folder
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty()
    )
    shutil.rmtree(downloads)


if __name__ == "__main__":
    try:
        asyncio.run(install(sys.argv[1], Path(sys.argv[2])))
    except Exception as error:  # rattler's errors share no narrower class
        sys.exit(f"cannot install {sys.argv[1]}: {error}")
