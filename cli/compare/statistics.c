/* Confidence intervals from Student's t distribution. */
#include "compare/statistics.h"

#include <math.h>

/* With more degrees of freedom than this, the interval hardly narrows. */
enum { MAX_DEGREES = 10000, FRACTION_TERMS = 100, HALVINGS = 60 };

/* The regularized incomplete beta function, by its continued fraction (Abramowitz and Stegun,
 * 26.5.8). That converges fast below about a / (a + b), and symmetry gives the rest. */
static double incomplete_beta(double x, double a, double b)
{
    bool is_mirrored = x > (a + 1) / (a + b + 2);
    double p = is_mirrored ? b : a, q = is_mirrored ? a : b, y = is_mirrored ? 1 - x : x;
    double fraction = 1;
    for (int m = FRACTION_TERMS; m >= 0; m--) {
        double even = (m + 1) * (q - m - 1) * y / ((p + 2 * m + 1) * (p + 2 * m + 2));
        double odd = -(p + m) * (p + q + m) * y / ((p + 2 * m) * (p + 2 * m + 1));
        fraction = 1 + odd / (1 + even / fraction);
    }
    double front = exp(lgamma(p + q) - lgamma(p) - lgamma(q) + p * log(y) + q * log1p(-y)) / p;
    return is_mirrored ? 1 - front / fraction : front / fraction;
}

/* The value that |t| passes with the chance `risk`. Welch's degrees of freedom are not whole, and
 * with few runs, rounding them down would widen the interval by half or more. The search is over
 * the angle whose tangent is t / sqrt(degrees), since that is bounded. */
static double critical_t(double degrees, double risk)
{
    degrees = fmax(1, fmin(degrees, MAX_DEGREES));
    double low = 0, high = acos(0);
    for (int step = 0; step < HALVINGS; step++) {
        double middle = (low + high) / 2;
        double chance = incomplete_beta(cos(middle) * cos(middle), degrees / 2, 0.5);
        *(chance > risk ? &low : &high) = middle;
    }
    return sqrt(degrees) * tan(high);
}

static double square(double value)
{
    return value * value;
}

struct compare_change compare_means(const struct results_series *baseline,
                                    const struct results_series *other, double step, double risk)
{
    struct compare_change change = {other->mean - baseline->mean, NAN};
    const struct results_series *longer = baseline->n > other->n ? baseline : other;
    if (longer->n < 2)
        return change;
    /* A single run is taken to have the spread of the other side, as it would if nothing
     * differed. */
    bool single = baseline->n == 1 || other->n == 1;
    double a = square(results_deviation(single ? longer : baseline)) / (double)baseline->n;
    double b = square(results_deviation(single ? longer : other)) / (double)other->n;
    /* A count that is 47 or 48 by chance is often the same in each of a few runs. So sides that
     * never vary get the variance of rounding to a step. */
    if (a + b == 0 && change.difference != 0) {
        a = square(step) / 12 / (double)baseline->n;
        b = square(step) / 12 / (double)other->n;
    }
    change.margin = 0;
    if (a + b == 0)
        return change;
    double degrees = single ? (double)longer->n - 1
                            : square(a + b) / (square(a) / (double)(baseline->n - 1) +
                                               square(b) / (double)(other->n - 1));
    change.margin = critical_t(degrees, risk) * sqrt(a + b);
    return change;
}
