"""Our own engraver, which varies what old plates vary and programs do not: spacing, stems, beams, alignment."""
