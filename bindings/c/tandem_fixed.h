/* Q16.16 arithmetic that gives the same bits on every CPU and under every
 * compiler, and the same as Tandem's Go package fixed.
 *
 *     tandem_vec2 aim = tandem_vec2_normalize(tandem_vec2_sub(target, position));
 *     position = tandem_vec2_add(position, tandem_vec2_scale(aim, tandem_num_ratio(9, 10)));
 *
 * Every operation rounds once, to nearest with ties away from zero. A result that
 * does not fit becomes TANDEM_NUM_MAX or TANDEM_NUM_MIN; nothing wraps, and no
 * number is an invalid argument. Results are part of the replay format and never
 * change between releases. Errors are stated in ULP, units in the last place: one
 * ULP is TANDEM_NUM_EPSILON.
 *
 * This is C99 and C++11, with nothing to link and no state. It computes in
 * integers, so floating-point options change no result. Define
 * TANDEM_FIXED_PORTABLE to do without compiler extensions; the results are the same.
 *
 * Include this file, not its parts. Names that begin with tandem_detail_, in
 * either case, are private and may change.
 */
#ifndef TANDEM_DETAIL_FIXED_H
#define TANDEM_DETAIL_FIXED_H

#include "tandem_fixed_exp.h"
#include "tandem_fixed_num.h"
#include "tandem_fixed_text.h"
#include "tandem_fixed_trig.h"
#include "tandem_fixed_vec.h"

#endif
