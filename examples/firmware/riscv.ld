/* The memory of QEMU's virt board, which starts the core at the first address. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 4M
    STACK (rw) : ORIGIN = 0x80400000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x81000000, LENGTH = 16M
}
INCLUDE sections.ld
