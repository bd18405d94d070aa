//! The radial functions.

/// The shape of a unit, as a function of r: the distance from its centre, divided by its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Basis {
    /// exp(−r²)
    Gaussian,
    /// exp(−r)
    Exponential,
    /// √(1 + r²)
    Multiquadric,
    /// 1/√(1 + r²)
    InverseMultiquadric,
    /// r²·ln r
    ThinPlate,
    /// (1 + √3r)·exp(−√3r)
    Matern32,
    /// (1 + √5r + 5r²/3)·exp(−√5r)
    Matern52,
}

impl Basis {
    /// Every basis.
    pub const ALL: [Self; 7] = [
        Self::Gaussian,
        Self::Exponential,
        Self::Multiquadric,
        Self::InverseMultiquadric,
        Self::ThinPlate,
        Self::Matern32,
        Self::Matern52,
    ];

    /// Its name in a model file and in Python.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gaussian => "gaussian",
            Self::Exponential => "exponential",
            Self::Multiquadric => "multiquadric",
            Self::InverseMultiquadric => "inverse_multiquadric",
            Self::ThinPlate => "thin_plate",
            Self::Matern32 => "matern32",
            Self::Matern52 => "matern52",
        }
    }

    /// The t, at a given r², of the factor e⁻ᵗ that `value` and `slope` take as `decayed`.
    #[inline(always)]
    pub(crate) fn exponent(self, squared: f64) -> f64 {
        match self {
            Self::Gaussian => squared,
            Self::Exponential => squared.sqrt(),
            Self::Matern32 => (3.0 * squared).sqrt(),
            Self::Matern52 => (5.0 * squared).sqrt(),
            Self::Multiquadric | Self::InverseMultiquadric | Self::ThinPlate => 0.0,
        }
    }

    /// The value at a given r².
    #[inline(always)]
    pub(crate) fn value(self, squared: f64, decayed: f64) -> f64 {
        match self {
            Self::Gaussian | Self::Exponential => decayed,
            Self::Multiquadric => (1.0 + squared).sqrt(),
            Self::InverseMultiquadric => 1.0 / (1.0 + squared).sqrt(),
            Self::ThinPlate if squared > 0.0 => 0.5 * squared * squared.ln(),
            Self::ThinPlate => 0.0,
            Self::Matern32 => (1.0 + self.exponent(squared)) * decayed,
            Self::Matern52 => (1.0 + self.exponent(squared) + 5.0 / 3.0 * squared) * decayed,
        }
    }

    /// The derivative by r, over r, at a given r². Times the offset from the centre, in widths,
    /// it is the gradient. That is taken as 0 on the exponential's peak.
    #[inline(always)]
    pub(crate) fn slope(self, squared: f64, decayed: f64) -> f64 {
        match self {
            Self::Gaussian => -2.0 * decayed,
            Self::Exponential | Self::ThinPlate if squared == 0.0 => 0.0,
            Self::Exponential => -decayed / squared.sqrt(),
            Self::Multiquadric => 1.0 / (1.0 + squared).sqrt(),
            Self::InverseMultiquadric => -1.0 / ((1.0 + squared) * (1.0 + squared).sqrt()),
            Self::ThinPlate => squared.ln() + 1.0,
            Self::Matern32 => -3.0 * decayed,
            Self::Matern52 => -5.0 / 3.0 * (1.0 + self.exponent(squared)) * decayed,
        }
    }
}

/// Evaluates an expression with `$fixed` as a constant equal to `$basis`. Each basis thus gets a
/// loop of its own, free of branches, which the compiler can vectorise.
macro_rules! with_constant_basis {
    ($basis:expr, $fixed:ident => $body:expr) => {
        with_constant_basis!($basis, $fixed => $body;
            Gaussian Exponential Multiquadric InverseMultiquadric ThinPlate Matern32 Matern52)
    };
    ($basis:expr, $fixed:ident => $body:expr; $($name:ident)*) => {
        match $basis {
            $(Basis::$name => {
                const $fixed: Basis = Basis::$name;
                $body
            })*
        }
    };
}
pub(super) use with_constant_basis;
