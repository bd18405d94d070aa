//! The problem on one face of the box: some variables move, and the rest stay where they are.

use crate::cholesky::Cholesky;
use crate::kernels::add_product;
use crate::problem::Hessian;
use crate::tolerance;

/// How many multiply-adds of a blocked factorisation take as long as rotating one pair of cells.
const ROTATION_COST: usize = 6;

/// A factorisation of the objective's curvature in the free variables.
pub(crate) trait Face {
    /// The variables that move.
    fn free(&self) -> &[usize];

    /// Lets `variables` move, except those whose column depends on the free ones.
    fn release(&mut self, variables: &[usize]);

    /// Stops the variables at these ascending positions in [`Face::free`].
    fn fix(&mut self, positions: &[usize]);

    /// Moves the free entries of `x` to where the objective is least.
    fn minimise(&mut self, x: &mut [f64]);

    /// The gradient at `x`, a minimum of this face, with zero for what rounding could explain.
    fn slopes(&mut self, x: &[f64], slopes: &mut [f64]);

    /// How much one unit of each variable weighs.
    fn scales(&self) -> &[f64];
}

/// A face of ½xᵀPx + qᵀx, by a Cholesky factor of P's free rows and columns.
pub(crate) struct CholeskyFace<'a> {
    hessian: &'a Hessian<'a>,
    q: &'a [f64],
    free: Vec<usize>,
    factor: Cholesky,
    scratch: Vec<f64>,
}

impl<'a> CholeskyFace<'a> {
    /// A face with no free variable, and room for `capacity` of them.
    pub fn new(hessian: &'a Hessian<'a>, q: &'a [f64], capacity: usize) -> Self {
        let (free, scratch) = (Vec::with_capacity(q.len()), Vec::with_capacity(q.len()));
        Self { hessian, q, free, factor: Cholesky::with_capacity(capacity), scratch }
    }

    /// Whether the factor extends to all of P, which is then positive definite.
    pub fn completes(mut self) -> bool {
        let mut is_free = vec![false; self.q.len()];
        self.free.iter().for_each(|&variable| is_free[variable] = true);
        self.free.extend((0..self.q.len()).filter(|&variable| !is_free[variable]));
        self.factor.extend(self.hessian.columns(), &self.free, 0.0)
    }
}

impl Face for CholeskyFace<'_> {
    fn free(&self) -> &[usize] {
        &self.free
    }

    fn release(&mut self, variables: &[usize]) {
        self.free.extend_from_slice(variables);
        let mut batch = self.free.len();
        while self.factor.size() < self.free.len() {
            let end = self.free.len().min(self.factor.size() + batch);
            if self.factor.extend(self.hessian.columns(), &self.free[..end], tolerance::LOST_PIVOT)
            {
                batch *= 2;
            } else {
                // Dependent columns come in crowds, and each would waste a large batch.
                self.free.remove(self.factor.size());
                batch = 1;
            }
        }
    }

    fn fix(&mut self, positions: &[usize]) {
        let Some(&first) = positions.first() else { return };
        let (size, left) = (self.free.len(), self.free.len() - positions.len());
        let rotating: usize = positions.iter().map(|position| (size - position).pow(2) / 2).sum();
        let refactoring = (left.pow(3) - first.pow(3)) / 6;
        if refactoring < ROTATION_COST * rotating && positions.len() > 1 {
            self.factor.truncate(first);
        }
        for &position in positions.iter().rev() {
            self.free.remove(position);
            if position < self.factor.size() {
                self.factor.remove(position, |_, _| {});
            }
        }
    }

    fn minimise(&mut self, x: &mut [f64]) {
        self.release(&[]);
        self.free.iter().for_each(|&variable| x[variable] = 0.0);
        let mut pull = self.q.to_vec();
        add_product(self.hessian.columns(), x, &mut pull);
        self.scratch.clear();
        self.scratch.extend(self.free.iter().map(|&variable| -pull[variable]));
        self.factor.solve_lower(&mut self.scratch);
        self.factor.solve_upper(&mut self.scratch);
        self.free.iter().zip(&self.scratch).for_each(|(&variable, &value)| x[variable] = value);
    }

    fn slopes(&mut self, x: &[f64], slopes: &mut [f64]) {
        slopes.copy_from_slice(self.q);
        add_product(self.hessian.columns(), x, slopes);
        let roots = &self.hessian.roots;
        let size = self.hessian.weigh(x);
        for ((slope, linear), root) in slopes.iter_mut().zip(self.q).zip(roots) {
            if slope.abs() <= tolerance::ROUNDING * (linear.abs() + root * size) {
                *slope = 0.0;
            }
        }
    }

    fn scales(&self) -> &[f64] {
        &self.hessian.roots
    }
}
