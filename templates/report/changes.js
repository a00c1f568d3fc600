import { changedLines } from '../shared/changes.js';
import { addSection } from './extend.js';

addSection('Changed lines', changedLines, 20);
