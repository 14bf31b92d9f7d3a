/* What arm.ld and riscv.ld share. */
ENTRY(board_reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata* .srodata*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .model : { *(.model) } > FLASH
    .data : ALIGN(8) { data_start = .; *(.data* .sdata*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { *(.bss* .sbss*) *(COMMON) . = ALIGN(4); bss_end = .; } > RAM AT > RAM
    data_image = LOADADDR(.data);
    stack_bottom = ORIGIN(STACK);
    stack_top = ORIGIN(STACK) + LENGTH(STACK);
}
