package main

const yield = "opYield_Plain<>(SB)"

func (a *assembler) control() {
	a.text.WriteString("\nTEXT ·enter(SB), NOSPLIT|NOFRAME, $0-16\n")
	a.line("MOVQ m+0(FP), DI")
	a.line("MOVQ at+8(FP), SI")
	a.line("MOVQ Machine_addresses(DI), R8; MOVQ Machine_words(DI), R9; MOVQ Machine_live(DI), R10")
	a.line("JMP step_handler(SI)")

	a.handler("opYield", "Plain")
	a.line("MOVQ SI, Machine_resume(DI); MOVQ R10, Machine_live(DI)")
	a.line("VZEROUPPER")
	a.line("RET")

	a.nextBlock()

	a.handler("Skip", "Plain")
	a.word("mask", "AX")
	a.line("TESTL AX, AX; JNZ stay")
	a.jump()

	a.handler("Repeat", "Plain")
	a.word("mask", "AX")
	a.line("TESTL AX, AX; JZ stay")
	a.line("DECQ Machine_fuel(DI); JS stay")
	a.jump()

	a.handler("Halt", "Plain")
	a.word("mask", "AX")
	a.line("TESTL AX, AX; JNZ halt")
	a.next()
	a.label("halt")
	a.line("TZCNTL AX, CX; ADDQ Machine_lane(DI), CX; MOVQ CX, Machine_halted(DI)")
	a.line("BLSIL AX, AX; DECL AX; ANDL AX, R10")
	a.next()
}

func (a *assembler) jump() {
	a.line("MOVLQSX step_jump(SI), AX; ADDQ AX, SI; JMP step_handler(SI)")
	a.label("stay")
	a.next()
}

// nextBlock finds the next block that has lanes, and points the columns at it.
func (a *assembler) nextBlock() {
	a.handler("opNextBlock", "Plain")
	a.line("CMPQ Machine_halted(DI), $0; JGE done")
	a.line("MOVQ Machine_lane(DI), CX")
	a.label("search")
	a.line("ADDQ $const_threadedWidth, CX; CMPQ CX, $512; JEQ done")
	a.line("MOVQ CX, AX; SHRQ $3, AX; MOVL Machine_lanes(DI)(AX*1), R10")
	a.line("TESTL R10, R10; JZ search")
	a.line("MOVQ CX, Machine_lane(DI); MOVQ R10, (R9)")
	a.line("MOVQ Machine_fullFuel(DI), AX; MOVQ AX, Machine_fuel(DI)")
	a.line("MOVQ Machine_first(DI), SI")
	a.line("MOVQ Machine_Columns(DI), BX; MOVQ Machine_Columns+8(DI), DX")
	a.line("DECQ DX; JS start")
	a.label("column")
	a.line("MOVQ (BX)(DX*8), AX; LEAQ (AX)(CX*8), AX; MOVQ AX, (R8)(DX*8)")
	a.line("DECQ DX; JNS column")
	a.label("start")
	a.line("JMP step_handler(SI)")
	a.label("done")
	a.line("XORL SI, SI; JMP %s", yield)
}

func (a *assembler) masks() {
	for _, op := range [][2]string{{"MaskAnd", "ANDL CX, AX"}, {"MaskAndNot", "ANDNL AX, CX, AX"}, {"MaskOr", "ORL CX, AX"}} {
		a.handler(op[0], "Plain")
		a.word("mask", "AX")
		a.word("x", "CX")
		a.line("%s", op[1])
		a.setWord("AX")
		a.next()
	}
	a.handler("MaskSet", "Plain")
	a.word("mask", "AX")
	a.line("MOVL step_x(SI), BX; ADDQ Machine_Sets(DI), BX")
	a.line("MOVQ Machine_lane(DI), CX; SHRQ $3, CX; ANDL (BX)(CX*1), AX")
	a.setWord("AX")
	a.next()
}

// eachLaneMask calls body for each vector, with that vector's lanes of the mask AX in the sign
// bits of Y14.
func (a *assembler) eachLaneMask(body func(i int)) {
	a.line("VMOVQ AX, X15; VPBROADCASTQ X15, Y15; VPSLLVQ %s, Y15, Y15", a.lanes([4]uint64{35, 34, 33, 32}))
	for i := range vectors {
		a.line("VPSLLQ $%d, Y15, Y14", 4*(vectors-1-i))
		body(i)
	}
}

func (a *assembler) loadAcc() {
	a.address("x", "AX")
	for i := range vectors {
		a.line("VMOVUPD %s, %s", at("AX", i), acc(i))
	}
}

func (a *assembler) storeAcc() {
	for i := range vectors {
		a.line("VMOVUPD %s, %s", acc(i), at("DX", i))
	}
	a.next()
}

func (a *assembler) moves() {
	a.handler("opLoad", "Vec")
	a.loadAcc()
	a.next()

	a.handler("opLoad", "Scalar")
	a.broadcast("x", "Y0")
	for i := 1; i < vectors; i++ {
		a.line("VMOVAPD Y0, %s", acc(i))
	}
	a.next()

	a.handler("opSpill", "Acc")
	a.address("dst", "DX")
	a.storeAcc()

	// A blend and a whole store is several times faster than a masked store on AMD.
	a.handler("Store", "Acc")
	a.address("dst", "DX")
	a.word("mask", "AX")
	a.line("ANDL R10, AX; CMPL AX, $-1; JNE some")
	a.storeAcc()
	a.label("some")
	a.eachLaneMask(func(i int) {
		a.line("VMOVUPD %[1]s, Y13; VBLENDVPD Y14, %[2]s, Y13, Y13; VMOVUPD Y13, %[1]s", at("DX", i), acc(i))
	})
	a.next()

	for _, form := range []string{"Vec", "Scalar"} {
		a.handler("Select", "Acc"+form)
		y := a.second(form)
		a.word("mask", "AX")
		a.line("XORL step_x(SI), AX")
		a.eachLaneMask(func(i int) { a.line("VBLENDVPD Y14, %s, %[2]s, %[2]s", y(i), acc(i)) })
		a.next()
	}
}

// second prepares the step's operand y, and returns where each vector of it is.
func (a *assembler) second(form string) func(i int) string {
	if form == "Scalar" {
		a.broadcast("y", "Y8")
		return func(int) string { return "Y8" }
	}
	a.address("y", "CX")
	return func(i int) string { return at("CX", i) }
}
