; Stands in for numba's runtime. Arrays and lists are cut from scratch memory, and nothing is counted or freed.

@liveqe.scratch = external global [2 x i64]  ; the start and the end of the free part

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @NRT_incref(ptr %block) alwaysinline { ret void }
define void @NRT_decref(ptr %block) alwaysinline { ret void }

; numba reads a block's data pointer at byte 24 and its size at byte 32. The data starts at byte 40.
define ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 %alignment) alwaysinline {
  %start = load i64, ptr @liveqe.scratch
  %end = load i64, ptr getelementptr (i64, ptr @liveqe.scratch, i64 1)
  %rough = add i64 %start, 63
  %data = and i64 %rough, -32
  %room = sub i64 %end, %data
  %fits = icmp slt i64 %size, %room
  br i1 %fits, label %cut, label %full
cut:
  %next = add i64 %data, %size
  store i64 %next, ptr @liveqe.scratch
  %first = inttoptr i64 %data to ptr
  %block = getelementptr i8, ptr %first, i64 -40
  %data.field = getelementptr i8, ptr %block, i64 24
  store ptr %first, ptr %data.field
  %size.field = getelementptr i8, ptr %block, i64 32
  store i64 %size, ptr %size.field
  ret ptr %block
full:
  ret ptr null
}

define ptr @NRT_MemInfo_data_fast(ptr %block) alwaysinline {
  %data.field = getelementptr i8, ptr %block, i64 24
  %data = load ptr, ptr %data.field
  ret ptr %data
}

define ptr @NRT_MemInfo_new_varsize_dtor(i64 %size, ptr %destructor) {
  %block = call ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 32)
  ret ptr %block
}

define ptr @NRT_MemInfo_varsize_realloc(ptr %block, i64 %size) {
  %data.field = getelementptr i8, ptr %block, i64 24
  %size.field = getelementptr i8, ptr %block, i64 32
  %old = load ptr, ptr %data.field
  %old.size = load i64, ptr %size.field
  %shrinks = icmp sle i64 %size, %old.size
  br i1 %shrinks, label %stay, label %check
stay:
  ret ptr %old
check:  ; the newest block grows where it lies
  %first = ptrtoint ptr %old to i64
  %last = add i64 %first, %old.size
  %next = add i64 %first, %size
  %start = load i64, ptr @liveqe.scratch
  %end = load i64, ptr getelementptr (i64, ptr @liveqe.scratch, i64 1)
  %newest = icmp eq i64 %last, %start
  %fits = icmp ult i64 %next, %end
  %extends = and i1 %newest, %fits
  br i1 %extends, label %extend, label %grow
extend:
  store i64 %next, ptr @liveqe.scratch
  store i64 %size, ptr %size.field
  ret ptr %old
grow:
  %other = call ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 32)
  %failed = icmp eq ptr %other, null
  br i1 %failed, label %full, label %move
move:
  %new = getelementptr i8, ptr %other, i64 40
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 %old.size, i1 false)
  store ptr %new, ptr %data.field
  store i64 %size, ptr %size.field
  ret ptr %new
full:
  ret ptr null
}

; The strides for `reshape`, which would otherwise need numba. It returns 0 for an array in Fortran's order.
define i32 @numba_attempt_nocopy_reshape(
  i64 %old.rank, ptr %old.shape, ptr %old.strides, i64 %rank, ptr %shape, ptr %strides, i64 %item, i32 %order
) alwaysinline {
start:
  %last = sub i64 %old.rank, 1
  %last.field = getelementptr i64, ptr %old.strides, i64 %last
  %last.stride = load i64, ptr %last.field
  %in.rows = icmp eq i64 %last.stride, %item
  br label %axis
axis:
  %after = phi i64 [%rank, %start], [%k, %axis]
  %stride = phi i64 [%item, %start], [%wider, %axis]
  %k = sub i64 %after, 1
  %stride.field = getelementptr i64, ptr %strides, i64 %k
  store i64 %stride, ptr %stride.field
  %length.field = getelementptr i64, ptr %shape, i64 %k
  %length = load i64, ptr %length.field
  %wider = mul i64 %stride, %length
  %more = icmp sgt i64 %k, 0
  br i1 %more, label %axis, label %done
done:
  %result = zext i1 %in.rows to i32
  ret i32 %result
}
