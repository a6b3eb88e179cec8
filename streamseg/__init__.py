"""Live motion segmentation."""
