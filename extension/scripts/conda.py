"""Makes a conda-forge environment where there is no micromamba: conda.py <folder> <package>..."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def create(folder: str, packages: list[str]) -> None:
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=False)


asyncio.run(create(sys.argv[1], sys.argv[2:]))
# rattler's threads can crash an interpreter that is shutting down.
os._exit(0)
