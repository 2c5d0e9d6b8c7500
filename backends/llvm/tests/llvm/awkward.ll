; define spir_kernel void @k() { is only a comment, with an odd " in it.
target triple = "spir64-unknown-unknown"

%struct.S = type { i32, i32 }
@text = constant [21 x i8] c"define void @k() { ;\00", !note !0

declare i32 @personality(...)

define { i32, i32 } @"a \22b\22 {"(ptr %p, ...) prefix { i32 } { i32 1 } personality ptr @personality {
define:
  ret { i32, i32 } zeroinitializer
}

define spir_kernel void @k(ptr addrspace(1) noundef align 4 "a"="b)" %"p q", ; the data
                           ptr byval(%struct.S) align 4 %s, %struct.S, <2 x ptr> %v, ptr)
    #0 section "{" !note !0 !reqd_work_group_size !1 !kernel_arg_buffer_location !2 ; the end
{
  ret void
}

define spir_kernel void @other() !reqd_work_group_size !1 { ret void }

attributes #0 = { nounwind "x"="}" }

!0 = distinct !{!0, !"caf\C3\A9 \FF", ptr @text, null, !{i64 -1}}
!1 = !{i32 8, i32 1, i32 1}
!2 = !{i32 2, i32 -1, i32 -1, i32 -1, i32 7}
