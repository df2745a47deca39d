"""The nodes, and all that touches rclpy."""
