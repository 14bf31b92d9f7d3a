/* The memory of QEMU's mps2-an386. The stack has a block to itself, so an overflow faults. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    STACK (rw) : ORIGIN = 0x20000000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x21000000, LENGTH = 16M
}
ENTRY(board_reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .model : { *(.model) } > FLASH
    .data : ALIGN(8) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; } > RAM AT > RAM
    data_image = LOADADDR(.data);
    stack_bottom = ORIGIN(STACK);
    stack_top = ORIGIN(STACK) + LENGTH(STACK);
}
