# Name : attribute types : results : operands : comment

Splat : ty * int : 1 : 1 : repeat a value
!Log : tys : 0 : * :
Zero:shape:1:0
  ! Input  :  string*ty  :  1  :  0  :  reads "it": a \ b | c ??/ */ é
Probe : Kernel.t * int * (int * int) list : 2 : 2 : a value and its gradient
Weigh : Kernel.t : 1 : * : takes any number
if : : 1 : 3 :
