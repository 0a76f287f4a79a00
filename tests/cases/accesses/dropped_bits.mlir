// A mask or a shift may drop just the bits that were never written.

func.func @high_byte(%low: i16) -> (i16, i16, i16) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : i16
  %low_mask = arith.constant 0x00ff : i16
  %high_mask = arith.constant 0x0f00 : i16
  %bytes = memref.alloca() : memref<1xi8>
  %a = memref.load %bytes[%c0] : memref<1xi8>
  %a16 = arith.extui %a : i8 to i16
  %a_high = arith.shli %a16, %c8 : i16
  %a_word = arith.ori %a_high, %low : i16
  %masked = arith.andi %a_word, %low_mask : i16
  %shifted = arith.shrui %a16, %c8 : i16
  %b = memref.load %bytes[%c0] : memref<1xi8>  // expect: uninitialized-read
  %b16 = arith.extui %b : i8 to i16
  %b_high = arith.shli %b16, %c8 : i16
  %b_word = arith.ori %b_high, %low : i16
  %kept = arith.andi %b_word, %high_mask : i16
  return %masked, %shifted, %kept : i16, i16, i16
}

func.func @sign_bit() -> i16 {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : i16
  %bytes = memref.alloca() : memref<1xi8>
  %a = memref.load %bytes[%c0] : memref<1xi8>  // expect: uninitialized-read
  %a16 = arith.extsi %a : i8 to i16
  %sign = arith.shrui %a16, %c8 : i16
  return %sign : i16
}

func.func @all_ones_without_a_sign(%x: i8) -> (vector<2xi8>, vector<2xi8>) {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<[0, 255]> : vector<2xi8>
  %most = arith.constant dense<[0, 254]> : vector<2xi8>
  %bytes = memref.alloca() : memref<2xi8>
  memref.store %x, %bytes[%c0] : memref<2xi8>
  %a = vector.load %bytes[%c0] : memref<2xi8>, vector<2xi8>
  %set = arith.ori %a, %ones : vector<2xi8>
  %b = vector.load %bytes[%c0] : memref<2xi8>, vector<2xi8>  // expect: uninitialized-read
  %nearly = arith.ori %b, %most : vector<2xi8>
  return %set, %nearly : vector<2xi8>, vector<2xi8>
}

func.func private @fetch(%from: memref<i32>) -> i32 {
  %x = memref.load %from[] : memref<i32>
  return %x : i32
}

func.func private @relay(%from: memref<i32>) -> i32 {
  %x = func.call @fetch(%from) : (memref<i32>) -> i32
  return %x : i32
}

func.func private @fetch_used(%from: memref<i32>) -> i32 {
  %x = memref.load %from[] : memref<i32>  // expect: uninitialized-read
  return %x : i32
}

func.func private @relay_used(%from: memref<i32>) -> i32 {
  %x = func.call @fetch_used(%from) : (memref<i32>) -> i32
  return %x : i32
}

func.func @returned_twice() -> i32 {
  %blank = memref.alloca() : memref<i32>
  %dropped = func.call @relay(%blank) : (memref<i32>) -> i32
  %used = func.call @relay_used(%blank) : (memref<i32>) -> i32
  return %used : i32
}

func.func @a_carry_only_goes_upwards(%low: i16) -> (i16, i16) {
  %c256 = arith.constant 256 : i16
  %low_mask = arith.constant 0x00ff : i16
  %high_mask = arith.constant 0x0f00 : i16
  %byte = memref.alloca() : memref<i8>
  %a = memref.load %byte[] : memref<i8>
  %a16 = arith.extui %a : i8 to i16
  %a_high = arith.muli %a16, %c256 : i16
  %a_word = arith.addi %a_high, %low : i16
  %masked = arith.andi %a_word, %low_mask : i16
  %b = memref.load %byte[] : memref<i8>  // expect: uninitialized-read
  %b16 = arith.extui %b : i8 to i16
  %b_word = arith.addi %b16, %low : i16
  %kept = arith.andi %b_word, %high_mask : i16
  return %masked, %kept : i16, i16
}
