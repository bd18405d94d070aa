//! Vector kernels, compiled for each instruction set and chosen at run time.
//!
//! An active-set step is a few matrix-vector products on a changing choice of columns, often tiny
//! ones. These kernels take columns four at a time, so that they share their loads of the vector.

use pulp::Simd;

use crate::matrix::Columns;

/// Columns handled in one pass: as many as leave registers for their sums.
pub const GROUP: usize = 4;

/// Sums of squares in this range have lost nothing to underflow or overflow, nor will a product
/// of two of them.
pub const SAFE_SQUARES: std::ops::Range<f64> = 1e-150..1e150;

/// Defines a function whose body runs with the best instruction set, bound to the name in `[]`.
macro_rules! vectorised {
    ($(#[$attribute:meta])* $visibility:vis fn $name:ident[$simd:ident](
        $($argument:ident: $type:ty),* $(,)?
    ) -> $output:ty $body:block) => {
        $(#[$attribute])*
        $visibility fn $name<'a>($($argument: $type),*) -> $output {
            struct Call<'a> { $($argument: $type),* }
            impl<'a> pulp::WithSimd for Call<'a> {
                type Output = $output;
                #[inline(always)]
                fn with_simd<S: pulp::Simd>(self, $simd: S) -> $output {
                    let Self { $($argument),* } = self;
                    $body
                }
            }
            pulp::Arch::new().dispatch(Call { $($argument),* })
        }
    };
}
pub(crate) use vectorised;

/// The products of `vector` with the leading entries of each column.
#[inline(always)]
pub fn dots<S: Simd, const N: usize>(simd: S, columns: [&[f64]; N], vector: &[f64]) -> [f64; N] {
    let (body, tail) = S::as_simd_f64s(vector);
    let mut bodies = [body; N];
    for i in 0..N {
        bodies[i] = &S::as_simd_f64s(columns[i]).0[..body.len()];
    }
    // Two sums per column hide the latency of a multiply-add.
    let (mut even, mut odd) = ([simd.splat_f64s(0.0); N], [simd.splat_f64s(0.0); N]);
    let mut at = 0;
    while at + 1 < body.len() {
        for i in 0..N {
            even[i] = simd.mul_add_e_f64s(bodies[i][at], body[at], even[i]);
            odd[i] = simd.mul_add_e_f64s(bodies[i][at + 1], body[at + 1], odd[i]);
        }
        at += 2;
    }
    if at < body.len() {
        for i in 0..N {
            even[i] = simd.mul_add_e_f64s(bodies[i][at], body[at], even[i]);
        }
    }
    let mut sums = [0.0; N];
    for i in 0..N {
        sums[i] = simd.reduce_sum_f64s(simd.add_f64s(even[i], odd[i]));
    }
    for at in vector.len() - tail.len()..vector.len() {
        for i in 0..N {
            sums[i] += columns[i][at] * vector[at];
        }
    }
    sums
}

/// Adds the leading entries of each column, times its weight, to `sum`.
#[inline(always)]
pub fn accumulate<S: Simd, const N: usize>(
    simd: S,
    columns: [&[f64]; N],
    weights: [f64; N],
    sum: &mut [f64],
) {
    let length = sum.len();
    let (body, tail) = S::as_mut_simd_f64s(sum);
    let mut bodies: [&[S::f64s]; N] = [&[]; N];
    let mut factors = [simd.splat_f64s(0.0); N];
    for i in 0..N {
        bodies[i] = &S::as_simd_f64s(columns[i]).0[..body.len()];
        factors[i] = simd.splat_f64s(weights[i]);
    }
    for at in 0..body.len() {
        let mut total = body[at];
        for i in 0..N {
            total = simd.mul_add_e_f64s(bodies[i][at], factors[i], total);
        }
        body[at] = total;
    }
    for (at, total) in (length - tail.len()..).zip(tail) {
        for i in 0..N {
            *total += columns[i][at] * weights[i];
        }
    }
}

vectorised! {
    pub fn dot[simd](left: &'a [f64], right: &'a [f64]) -> f64 {
        dots(simd, [left], right)[0]
    }
}

vectorised! {
    /// `sum += weight · vector`.
    pub fn add_scaled[simd](weight: f64, vector: &'a [f64], sum: &'a mut [f64]) -> () {
        accumulate(simd, [vector], [weight], sum);
    }
}

vectorised! {
    /// `sum += matrix · weights`, without reading the columns whose weight is zero.
    pub fn add_product[simd](matrix: Columns<'a>, weights: &'a [f64], sum: &'a mut [f64]) -> () {
        let (mut columns, mut factors, mut held) = ([&[][..]; GROUP], [0.0; GROUP], 0);
        for (index, &weight) in weights.iter().enumerate() {
            if weight != 0.0 {
                (columns[held], factors[held]) = (matrix.column(index), weight);
                held += 1;
                if held == GROUP {
                    accumulate(simd, columns, factors, sum);
                    held = 0;
                }
            }
        }
        for i in 0..held {
            accumulate(simd, [columns[i]], [factors[i]], sum);
        }
    }
}

vectorised! {
    /// `products[i] = column indices[i] · vector`, or of column `i` if there are no indices.
    pub fn column_dots[simd](
        matrix: Columns<'a>,
        indices: Option<&'a [usize]>,
        vector: &'a [f64],
        products: &'a mut [f64],
    ) -> () {
        let column = |i: usize| matrix.column(indices.map_or(i, |indices| indices[i]));
        let (groups, rest) = products.as_chunks_mut::<GROUP>();
        for (i, group) in (0..).step_by(GROUP).zip(&mut *groups) {
            *group = dots(simd, [column(i), column(i + 1), column(i + 2), column(i + 3)], vector);
        }
        for (i, product) in (groups.len() * GROUP..).zip(rest) {
            [*product] = dots(simd, [column(i)], vector);
        }
    }
}

vectorised! {
    /// For each column, Σ(`column[i]`·`weights[i]`)².
    pub fn weighted_squares[simd](matrix: Columns<'a>, weights: &'a [f64], sums: &'a mut [f64]) -> () {
        let (weights, weight_tail) = S::as_simd_f64s(weights);
        for (index, total) in sums.iter_mut().enumerate() {
            let (cells, cell_tail) = S::as_simd_f64s(matrix.column(index));
            let mut sum = simd.splat_f64s(0.0);
            for (&cell, &weight) in cells.iter().zip(weights) {
                let weighted = simd.mul_f64s(cell, weight);
                sum = simd.mul_add_e_f64s(weighted, weighted, sum);
            }
            *total = simd.reduce_sum_f64s(sum);
            for (cell, weight) in cell_tail.iter().zip(weight_tail) {
                *total += (cell * weight).powi(2);
            }
        }
    }
}

/// `length`, rounded up to whole vector registers so that no kernel has entries left over.
pub fn padded(length: usize) -> usize {
    struct Lanes;
    impl pulp::WithSimd for Lanes {
        type Output = usize;
        fn with_simd<S: Simd>(self, _: S) -> usize {
            S::F64_LANES
        }
    }
    length.next_multiple_of(pulp::Arch::new().dispatch(Lanes))
}

/// The largest magnitude, or zero if there is none. NaN is passed over.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, |most, value| if value.abs() > most { value.abs() } else { most })
}

/// A plane rotation.
#[derive(Clone, Copy)]
pub struct Rotation {
    pub cosine: f64,
    pub sine: f64,
}

impl Rotation {
    /// The rotation that turns `(kept, removed)` into `(length, 0)`.
    pub fn zeroing(kept: f64, removed: f64) -> Self {
        let inverse_length = (kept * kept + removed * removed).sqrt().recip();
        Self { cosine: kept * inverse_length, sine: removed * inverse_length }
    }

    #[inline(always)]
    pub fn apply(self, first: f64, second: f64) -> (f64, f64) {
        (self.cosine * first + self.sine * second, self.cosine * second - self.sine * first)
    }
}

vectorised! {
    /// Rotates each pair of entries of two equally long vectors.
    pub fn rotate[simd](rotation: Rotation, first: &'a mut [f64], second: &'a mut [f64]) -> () {
        let (first, first_tail) = S::as_mut_simd_f64s(first);
        let (second, second_tail) = S::as_mut_simd_f64s(second);
        let cosine = simd.splat_f64s(rotation.cosine);
        let (sine, minus_sine) = (simd.splat_f64s(rotation.sine), simd.splat_f64s(-rotation.sine));
        for (a, b) in first.iter_mut().zip(second) {
            (*a, *b) = (
                simd.mul_add_e_f64s(sine, *b, simd.mul_f64s(cosine, *a)),
                simd.mul_add_e_f64s(minus_sine, *a, simd.mul_f64s(cosine, *b)),
            );
        }
        for (a, b) in first_tail.iter_mut().zip(second_tail) {
            (*a, *b) = rotation.apply(*a, *b);
        }
    }
}
