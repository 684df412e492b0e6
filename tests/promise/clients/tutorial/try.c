/* try.c */
#include <stdio.h>

double curve(double x);

int main(void)
{
    printf("%.17g\n", curve(0.45));
}
