# Name : attribute types : results : operands : comment
Splat : ty * int : 1 : 1 : repeat a value
!Log  : tys      : 0 : * :
Probe : Kernel.t : 1 : 2
select : : 1 : 1 : has the name of a stock operator
