"""The emulated cores that firmware can be built for, and their compilers."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    """`name` is also that of its start-up code and of its linker script."""

    name: str
    triple: str
    library: str
    packages: str


@dataclass(frozen=True)
class Core:
    family: Family
    flags: str
    emulator: str

    @property
    def gcc(self) -> list[str]:
        return [f"{self.family.triple}-gcc", *self.flags.split(), f"--specs={self.family.library}.specs"]


ARM = Family("arm", "arm-none-eabi", "nano", "gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm")
RISCV = Family(
    "riscv", "riscv64-unknown-elf", "picolibc", "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc"
)
CORES = {
    "cortex-m4": Core(
        ARM, "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16", "qemu-system-arm -M mps2-an386"
    ),
    "cortex-m3": Core(ARM, "-mcpu=cortex-m3 -mthumb -mfloat-abi=soft", "qemu-system-arm -M mps2-an385"),
    "cortex-m0plus": Core(ARM, "-mcpu=cortex-m0plus -mthumb -mfloat-abi=soft", "qemu-system-arm -M mps2-an385"),
    "rv32": Core(RISCV, "-march=rv32imac -mabi=ilp32 -mcmodel=medany", "qemu-system-riscv32 -M virt -bios none"),
}


@dataclass(frozen=True)
class Board:
    """GCC compiles all but the runtime, and links."""

    core_name: str = "cortex-m4"
    compiler: str = "gcc"

    @property
    def core(self) -> Core:
        return CORES[self.core_name]

    def __str__(self) -> str:
        return f"{self.core_name} with {self.compiler}"
