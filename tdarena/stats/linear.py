"""Linear algebra on matrices of the form Σ weight · xxᵀ, which have a row for each bot."""

import contextlib

import numpy as np

from tdarena.stats.comparisons import Floats, Ints, Vectors

#: A matrix this small is left to LAPACK whole.
_SMALL = 64
#: Matrices are worked on this many rows at a time, so that none needs a whole copy.
SLICE = 256


def solve(x: Vectors, weights: Floats, target: Floats, ridge: Floats | float = 0) -> Floats:
    """A solution s of (Σ weight · xxᵀ + diag(ridge)) s = `target`, to about six digits.

    Conjugate gradients never form the matrix, so their cost follows the number of vectors.
    """
    size = len(target)
    diagonal = Vectors(x.bots, x.shares**2).total(weights, size) + ridge
    diagonal[diagonal == 0] = 1
    solution, residual = np.zeros(size), target.copy()
    direction = residual / diagonal
    error = first_error = residual @ direction
    for _ in range(10 * size):
        if error <= 1e-12 * first_error:
            break
        # The matrix is singular, so without the last term rounding errors could grow unbounded.
        image = x.total(weights * x.dot(direction), size) + (ridge + 1e-12 * diagonal) * direction
        length = error / (direction @ image)
        solution += length * direction
        residual -= length * image
        scaled = residual / diagonal
        error, last_error = residual @ scaled, error
        direction = scaled + error / last_error * direction
    return solution


def null_space(x: Vectors, groups: list[Ints]) -> Floats:
    """Orthonormal columns that span the changes of θ which no comparison can see."""
    size = sum(map(len, groups))
    shifts = np.zeros((size, len(groups)))
    for column, group in enumerate(groups):
        shifts[group, column] = len(group) ** -0.5
    if x.bots.shape[1] <= 2:
        return shifts
    # Teams can hide more, such as the gap between two partners who never played apart.
    ones = np.ones(len(x.bots))
    squares = x.add_squares(shifts @ shifts.T, ones)
    with contextlib.suppress(np.linalg.LinAlgError):
        if np.linalg.cholesky(squares).diagonal().min() ** 2 > 1e-6 * squares.max():
            return shifts
    values, vectors = np.linalg.eigh(x.add_squares(np.zeros((size, size)), ones))
    unseen: Floats = vectors[:, values < 1e-12 * values.max(initial=1.0)]
    return unseen


def multiply(matrix: Floats, by: Floats) -> None:
    """Replace `matrix` by `matrix @ by`. In a large field most bots never meet, so skip zeros."""
    for first in range(0, len(matrix), SLICE):
        rows = matrix[first : first + SLICE]
        if np.count_nonzero(rows) * 20 > rows.size:
            rows[:] = rows @ by
            continue
        for row in rows:
            used = np.flatnonzero(row)
            row[:] = row[used] @ by[used]


def invert(matrix: Floats) -> Floats:
    """Invert a positive definite matrix in place. NumPy takes twice the time, and three copies."""
    _invert_cholesky_factor(matrix)
    _square_triangle(matrix)
    return matrix


def _invert_cholesky_factor(matrix: Floats) -> None:
    """Replace LLᵀ by L⁻¹, a half at a time."""
    if len(matrix) <= _SMALL:
        matrix[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return
    top, mirror, corner, bottom = _quarters(matrix)
    _invert_cholesky_factor(top)
    corner[:] = corner @ top.T
    bottom -= corner @ corner.T
    _invert_cholesky_factor(bottom)
    corner[:] = bottom @ (corner @ top)
    corner *= -1
    mirror[:] = 0


def _square_triangle(matrix: Floats) -> None:
    """Replace a lower triangle T by TᵀT."""
    if len(matrix) <= _SMALL:
        matrix[:] = matrix.T @ matrix
        return
    top, mirror, corner, bottom = _quarters(matrix)
    _square_triangle(top)
    top += corner.T @ corner
    corner[:] = bottom.T @ corner
    mirror[:] = corner.T
    _square_triangle(bottom)


def _quarters(matrix: Floats) -> list[Floats]:
    halves = slice(len(matrix) // 2), slice(len(matrix) // 2, None)
    return [matrix[rows, columns] for rows in halves for columns in halves]
