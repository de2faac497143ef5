/* Confidence intervals from Student's t distribution. */
#include "compare/statistics.h"

#include <math.h>

/* With more degrees of freedom than this, the interval hardly narrows. */
enum { MAX_DEGREES = 1000 };

static const double right_angle = 1.5707963267948966;

/* The chance that |t| is below sqrt(degrees) * tan(angle). For whole degrees of freedom this is a
 * finite sum of powers of the cosine (Abramowitz and Stegun, 26.7.3 and 26.7.4). */
static double chance_within(double angle, int degrees)
{
    bool odd = degrees % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;
    for (int power = odd; power <= degrees - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / right_angle : sin(angle) * sum;
}

/* The value that |t| passes with the chance `risk`. Rounding the degrees down can only widen it. */
static double critical_t(double degrees, double risk)
{
    int whole = (int)fmax(1, fmin(degrees + 1e-9, MAX_DEGREES));
    double low = 0, high = right_angle;
    for (int step = 0; step < 60; step++) {
        double middle = (low + high) / 2;
        *(chance_within(middle, whole) < 1 - risk ? &low : &high) = middle;
    }
    return sqrt(whole) * tan(high);
}

static double square(double value)
{
    return value * value;
}

struct compare_change compare_means(const struct results_series *baseline,
                                    const struct results_series *other, double risk)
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
    change.margin = 0;
    if (a + b == 0)
        return change;
    double degrees = single ? (double)longer->n - 1
                            : square(a + b) / (square(a) / (double)(baseline->n - 1) +
                                               square(b) / (double)(other->n - 1));
    change.margin = critical_t(degrees, risk) * sqrt(a + b);
    return change;
}
