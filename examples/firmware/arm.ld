/* The memory of QEMU's mps2 boards. The stack has a block to itself, so an overflow faults. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    STACK (rw) : ORIGIN = 0x20000000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x21000000, LENGTH = 16M
}
INCLUDE sections.ld
